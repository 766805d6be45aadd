#include "kernels/cuda/kept_sets.hpp"

#include <algorithm>

#include "kernels/cuda/cross_check.hpp"
#include "kernels/sweep/tally.hpp"

namespace lockstep {
namespace {

/// Finishing uses the books up, so it works on a copy of them, this many sets at a time.
std::size_t sets_in_a_copy(std::size_t sets) {
  constexpr std::size_t parts = 16;
  constexpr std::size_t fewest = 1024;
  return std::min(sets, std::max(sets / parts / warp_threads * warp_threads, fewest));
}

std::size_t spare_bytes(const Blueprint& blueprint) {
  return blueprint.launch.books.bytes_for(sets_in_a_copy(blueprint.sets.size()));
}

}  // namespace

KeptSets::KeptSets(GpuEvaluator& gpu, const GpuChoice& choice, const Job& job,
                   const ParamSets& sets)
    : gpu_(&gpu),
      strategy_(choice.strategy),
      sample_(sample_of(sets.size())),
      sampled_sets_(sets.at(sample_)),
      on_cpu_({.kernel = &strategy_->scalar}, job, sampled_sets_) {
  const Blueprint blueprint(*strategy_, job, sets);
  const BatchMemory parts(blueprint, sets.size(), SIZE_MAX);
  tile_rows_ = parts.tile_rows();
  on_gpu([&] {
    kernels_ = gpu.kernels_for(choice.code, blueprint.trader);
    memory_ = gpu.device().allocate(parts.bytes() + spare_bytes(blueprint));
    auto* const start = static_cast<std::byte*>(memory_.get());
    spare_books_ = reinterpret_cast<double*>(start + parts.bytes());

    std::vector<std::byte> inputs(parts.inputs_end());
    launch_ = parts.fill(0, sets.size(), inputs.data(), start);
    gpu.staging().upload(start + parts.inputs_start(),
                         std::span(inputs).subspan(parts.inputs_start()));
    gpu.staging().finish();
    launch_.job = resident_.update(gpu.device(), gpu.staging(), *strategy_, job);
    gpu.staging().take();
    kernels_->start(launch_);
    gpu.staging().release();
  });
}

std::size_t KeptSets::bytes_for(const StrategyModule& strategy, const Job& job,
                                const ParamSets& sets) {
  const Blueprint blueprint(strategy, job, sets);
  return BatchMemory(blueprint, sets.size(), SIZE_MAX).bytes() + spare_bytes(blueprint) +
         RunningSets::bytes_for({.kernel = &strategy.scalar}, job, sets.at(sample_of(sets.size())));
}

void KeptSets::on_gpu(const std::function<void()>& work) {
  try {
    gpu_->device().activate();
    work();
    gpu_->staging().finish();
    gpu_->staging().take_delivered();
  } catch (...) {
    gpu_->staging().abandon();
    resident_.forget();
    throw;
  }
}

void KeptSets::advance(const Job& job, const Supervision& supervision) {
  on_gpu([&] {
    Staging& staging = gpu_->staging();
    launch_.job = resident_.update(gpu_->device(), staging, *strategy_, job);
    launch_.end_row = job.first_row;
    Tally tally(job, supervision);
    // The buffers only set the pace, as in GpuEvaluator::send().
    for (staging.take(); kernels_->advance(launch_, tile_rows_); staging.take()) {
      staging.release();
      tally.add(launch_.sets, launch_.end_row - launch_.first_row);
    }
    on_cpu_.advance(job, {.stop = supervision.stop});
    tally.add(launch_.sets, 1);
  });
}

std::vector<Summary> KeptSets::summaries(const Job& job) {
  std::vector<Summary> summaries(launch_.sets);
  on_gpu([&] {
    Launch part = launch_;
    part.job = resident_.update(gpu_->device(), gpu_->staging(), *strategy_, job);
    part.books.start = spare_books_;
    for (std::size_t first = 0; first < launch_.sets; first += part.sets) {
      part.sets = std::min(sets_in_a_copy(launch_.sets), launch_.sets - first);
      part.summaries = launch_.summaries + first;
      gpu_->device().copy_within(spare_books_, launch_.books.interleaved(first, 0),
                                 part.books.bytes_for(part.sets));
      kernels_->finish(part);
    }
    gpu_->staging().download(as_writable_bytes(std::span(summaries)), launch_.summaries);
  });
  const std::vector<Summary> expected = on_cpu_.summaries(job);
  for (std::size_t index = 0; index < sample_.size(); ++index)
    demand_same_bits(*strategy_, sampled_sets_[index], summaries[sample_[index]], expected[index]);
  return summaries;
}

}  // namespace lockstep
