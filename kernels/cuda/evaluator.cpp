#include "kernels/cuda/evaluator.hpp"

#include <algorithm>
#include <utility>

#include "kernels/cuda/gpus.hpp"

namespace lockstep {
namespace {

std::size_t rounded_up(std::size_t value, std::size_t step) {
  return (value + step - 1) / step * step;
}

std::size_t params_bytes(const SharedWork& work, std::size_t sets) {
  return sets * work.sets.params * sizeof(double);
}

}  // namespace

void SharedWork::prepare() {
  const auto slots_of = [&](std::size_t set) {
    return strategy.scalar.window_slots(
        {.params = sets[set].data(), .sets = 1, .windows = &windows}, job.timeframe);
  };
  // The first pass grows the window plan to fit every set, and the second measures with the full
  // plan.
  std::size_t slots = slots_of(0);
  for (int pass = 0; slots > 0 && pass < 2; ++pass) {
    for (std::size_t set = 0; set < sets.size(); ++set) slots = std::max(slots, slots_of(set));
  }
  layout = Layout::of(job, slots, strategy.scalar.state_size);
  summaries.resize(sets.size());
}

std::optional<std::size_t> SharedWork::claim(std::size_t batch, bool is_first) {
  const std::scoped_lock lock(claiming);
  if (is_first) ++devices_served;
  const std::size_t kept = is_first ? 0 : (devices - devices_served) * batch;
  if (failed || stop.stop_requested() || claimed + kept >= sets.size()) return std::nullopt;
  return std::exchange(claimed, claimed + batch);
}

GpuEvaluator::GpuEvaluator(const Driver& driver, int ordinal)
    : device_(driver, ordinal), staging_(device_) {}

void GpuEvaluator::run(SharedWork& work, const std::function<void(std::size_t)>& on_progress) {
  const auto count_delivered = [&] {
    const std::size_t sets = staging_.take_delivered() / sizeof(Summary);
    const std::size_t done = work.done += sets;
    if (sets > 0 && on_progress) on_progress(done);
  };
  try {
    device_.activate();
    void* const kernel = kernel_for(work);
    const Job job = resident_.update(device_, staging_, work.strategy, work.job);
    staging_.finish();
    const std::size_t batch = batch_size(work);
    Launch launch = make_room(work, batch);
    launch.job = job;

    // Each buffer is taken first, so that a batch is claimed only when there is room to send it.
    for (bool is_first = true;; is_first = false) {
      std::byte* const buffer = staging_.take();
      count_delivered();
      const auto first = work.claim(batch, is_first);
      if (!first) break;
      launch.sets = std::min(batch, work.sets.size() - *first);
      launch.job.paths.first = job.paths.first + low_word(*first);
      send(kernel, launch, buffer, work, *first);
    }
    staging_.finish();
    count_delivered();
  } catch (...) {
    work.failed = true;
    staging_.abandon();
    resident_.forget();
    throw;
  }
}

void* GpuEvaluator::kernel_for(const SharedWork& work) {
  Handle& module = modules_[work.code.image.data()];
  if (!module) module = device_.load(work.code.image);
  return device_.kernel(module, "lockstep_" + std::string(work.code.name) +
                                    (work.job.is_one_real_pair() ? "_one_pair" : "_portfolio"));
}

std::size_t GpuEvaluator::batch_size(const SharedWork& work) const {
  // A multiprocessor with fast doubles should do about this much in a quarter of a second.
  constexpr std::size_t evaluations = 250'000'000;
  constexpr std::size_t most_staged = std::size_t{32} << 20U;
  const Device::Facts& facts = device_.facts();
  const std::size_t candles = (work.job.rows - work.job.first_row) * work.job.pairs;
  const std::size_t slowdown = std::max(facts.double_slowdown / 2, 1);
  std::size_t blocks_each = evaluations / slowdown / (candles + 1) / block_threads;
  // A multiple of the blocks that run at once leaves no multiprocessor half idle.
  if (blocks_each > resident_blocks) blocks_each -= blocks_each % resident_blocks;
  const std::size_t in_time =
      std::max<std::size_t>(blocks_each, 1) * block_threads * facts.multiprocessors;

  const std::size_t copied = params_bytes(work, 1) + sizeof(Summary);
  const std::size_t warp_bytes = warp_threads * copied + work.layout.bytes_for(warp_threads);
  // A quarter is left for the threads' stacks, and for other programs.
  const std::size_t room = (device_.free_memory() + scratch_bytes_) / 4 * 3;
  if (room < warp_bytes) {
    throw DeviceError(name() + " has room for " + std::to_string(room >> 10U) + " KiB, and " +
                          std::to_string(warp_threads) + " parameter sets of this job need " +
                          std::to_string(warp_bytes >> 10U) + " KiB",
                      false);
  }
  const std::size_t share = (work.sets.size() + work.devices - 1) / work.devices;
  return std::min({in_time, room / warp_bytes * warp_threads,
                   rounded_up(most_staged / copied, warp_threads),
                   rounded_up(share, warp_threads)});
}

/// The stream runs one batch at a time, so all of them use the same memory on the device.
Launch GpuEvaluator::make_room(const SharedWork& work, std::size_t batch) {
  const std::size_t summaries = batch * sizeof(Summary);
  const std::size_t copied = summaries + params_bytes(work, batch);
  const std::size_t bytes = copied + work.layout.bytes_for(batch);
  staging_.reserve(copied);
  if (bytes > scratch_bytes_) {
    scratch_.reset();
    scratch_bytes_ = 0;
    scratch_ = device_.allocate(bytes);
    scratch_bytes_ = bytes;
  }
  auto* const start = static_cast<std::byte*>(scratch_.get());
  return {.layout = work.layout,
          .windows = work.windows,
          .params = reinterpret_cast<double*>(start + summaries),
          .summaries = reinterpret_cast<Summary*>(start),
          .workspace = reinterpret_cast<double*>(start + copied)};
}

void GpuEvaluator::send(void* kernel, const Launch& launch, std::byte* buffer, SharedWork& work,
                        std::size_t first) {
  const auto summaries = as_writable_bytes(std::span(work.summaries).subspan(first, launch.sets));
  const auto params = as_bytes(std::span(work.sets[first].data(), launch.sets * work.sets.params));
  if (!params.empty()) {
    std::ranges::copy(params, buffer + summaries.size());
    device_.copy_in(launch.params, buffer + summaries.size(), params.size());
  }
  device_.launch(kernel, launch);
  device_.copy_out(buffer, launch.summaries, summaries.size());
  staging_.release(summaries);
}

}  // namespace lockstep
