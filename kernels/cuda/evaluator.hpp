#pragma once

#include <atomic>
#include <map>
#include <mutex>
#include <optional>

#include "kernels/cuda/batch.hpp"
#include "kernels/cuda/resident.hpp"
#include "kernels/run.hpp"

namespace lockstep {

/// One job, from which every GPU claims batches until none is left.
struct SharedWork {
  const StrategyModule& strategy;
  CudaCode code;
  const Job& job;
  const ParamSets& sets;
  std::size_t devices = 1;
  std::stop_token stop;

  Blueprint blueprint{strategy, job, sets};
  std::vector<Summary> summaries = std::vector<Summary>(sets.size());
  std::atomic<std::size_t> done = 0;
  std::atomic<bool> failed = false;

  /// Claims up to `batch` sets and returns the index of the first, or nothing if none are left. One
  /// batch is held back for each GPU that has had none, so that the first GPU cannot queue them
  /// all.
  std::optional<std::size_t> claim(std::size_t batch, bool is_first);

  std::mutex claiming;
  std::size_t claimed = 0;
  std::size_t devices_served = 0;
};

/// Runs batches of jobs on one GPU. Its memory only grows, and one thread at a time may use it.
class GpuEvaluator {
 public:
  GpuEvaluator(const Driver& driver, int ordinal);
  GpuEvaluator(const GpuEvaluator&) = delete;
  GpuEvaluator& operator=(const GpuEvaluator&) = delete;
  ~GpuEvaluator() = default;

  const std::string& name() const { return device_.facts().name; }

  /// Runs batches until none is left. Nothing is pending on the GPU afterwards, even after an
  /// exception.
  void run(SharedWork& work, const std::function<void(std::size_t)>& on_progress = {});

  // These three are for KeptSets.
  const Device& device() const { return device_; }
  Staging& staging() { return staging_; }
  BatchKernels kernels_for(const CudaCode& code, GpuKernel trader);

 private:
  std::size_t batch_size(const SharedWork& work) const;
  void make_room(const BatchMemory& parts);
  void send(const BatchKernels& kernels, Launch launch, std::size_t tile_rows, std::byte* buffer,
            SharedWork& work, std::size_t first);

  Device device_;
  Staging staging_;
  ResidentJob resident_;
  std::map<const char*, Handle> modules_;  ///< The loaded modules, by the address of their image.
  Handle scratch_;
  std::size_t scratch_bytes_ = 0;
};

}  // namespace lockstep
