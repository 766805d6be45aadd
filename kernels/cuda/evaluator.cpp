#include "kernels/cuda/evaluator.hpp"

#include <algorithm>
#include <utility>

#include "kernels/cuda/gpus.hpp"

namespace lockstep {
namespace {

std::size_t rounded_up(std::size_t value, std::size_t step) {
  return (value + step - 1) / step * step;
}

BatchMemory memory_for(const SharedWork& work, std::size_t batch) {
  return {work.blueprint, batch, work.job.rows - work.job.first_row};
}

}  // namespace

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
    const BatchKernels kernels = kernels_for(work.code, work.blueprint.trader);
    const Job job = resident_.update(device_, staging_, work.strategy, work.job);
    staging_.finish();
    const std::size_t batch = batch_size(work);
    const BatchMemory parts = memory_for(work, batch);
    make_room(parts);
    auto* const memory = static_cast<std::byte*>(scratch_.get());

    // Each buffer is taken first, so that a batch is claimed only when there is room to send it.
    for (bool is_first = true;; is_first = false) {
      std::byte* const buffer = staging_.take();
      count_delivered();
      const auto first = work.claim(batch, is_first);
      if (!first) break;
      Launch launch =
          parts.fill(*first, std::min(batch, work.sets.size() - *first), buffer, memory);
      launch.job = job;
      launch.job.paths.first += low_word(*first);
      device_.copy_in(memory + parts.inputs_start(), buffer + parts.inputs_start(),
                      parts.inputs_end() - parts.inputs_start());
      send(kernels, launch, parts.tile_rows(), buffer, work, *first);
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

void GpuEvaluator::send(const BatchKernels& kernels, Launch launch, std::size_t tile_rows,
                        std::byte* buffer, SharedWork& work, std::size_t first) {
  kernels.start(launch);
  while (kernels.advance(launch, tile_rows) && launch.end_row + 1 < launch.job.rows) {
    // Taking a buffer for each tile keeps the host no more than two ahead, so that it can stop.
    staging_.release();
    if (work.failed || work.stop.stop_requested()) return;
    buffer = staging_.take();
  }
  kernels.finish(launch);
  const auto fetched = as_writable_bytes(std::span(work.summaries).subspan(first, launch.sets));
  device_.copy_out(buffer, launch.summaries, fetched.size());
  staging_.release(fetched);
}

BatchKernels GpuEvaluator::kernels_for(const CudaCode& code, GpuKernel trader) {
  Handle& module = modules_[code.image.data()];
  if (!module) module = device_.load(code.image);
  return {device_, module, code.name, trader};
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

  // A quarter is left for the threads' stacks, and for other programs.
  const std::size_t room = (device_.free_memory() + scratch_bytes_) / 4 * 3;
  const std::size_t warp_bytes = memory_for(work, warp_threads).bytes();
  if (room < warp_bytes) {
    throw DeviceError(name() + " has room for " + std::to_string(room >> 10U) + " KiB, and " +
                          std::to_string(warp_threads) + " parameter sets of this job need " +
                          std::to_string(warp_bytes >> 10U) + " KiB",
                      false);
  }
  const std::size_t share = (work.sets.size() + work.devices - 1) / work.devices;
  std::size_t warps = std::min(in_time, rounded_up(share, warp_threads)) / warp_threads;
  for (; warps > 1; warps -= (warps + 7) / 8) {
    const BatchMemory parts = memory_for(work, warps * warp_threads);
    if (parts.bytes() <= room && parts.inputs_end() <= most_staged) break;
  }
  return warps * warp_threads;
}

/// The stream runs one batch at a time, so all of them use the same memory on the device.
void GpuEvaluator::make_room(const BatchMemory& parts) {
  staging_.reserve(parts.inputs_end());
  if (parts.bytes() <= scratch_bytes_) return;
  scratch_.reset();
  scratch_bytes_ = 0;
  scratch_ = device_.allocate(parts.bytes());
  scratch_bytes_ = parts.bytes();
}

}  // namespace lockstep
