#pragma once

#include "kernels/cuda/evaluator.hpp"
#include "kernels/running_sets.hpp"

namespace lockstep {

/// Sets that stay in one GPU's memory. RunningSets explains the functions. The caller must keep
/// all other work off that GPU during each call, the destructor's included.
class KeptSets {
 public:
  KeptSets(GpuEvaluator& gpu, const GpuChoice& choice, const Job& job, const ParamSets& sets);

  static std::size_t bytes_for(const StrategyModule& strategy, const Job& job,
                               const ParamSets& sets);

  void advance(const Job& job, const Supervision& supervision);
  std::vector<Summary> summaries(const Job& job);

 private:
  /// Runs `work`, and leaves nothing pending on the GPU, even after an exception.
  void on_gpu(const std::function<void()>& work);

  GpuEvaluator* gpu_;
  const StrategyModule* strategy_;
  /// The candles are gone by the time that a winner is known, so a sample trades along on the CPU.
  std::vector<std::size_t> sample_;
  ParamSets sampled_sets_;
  RunningSets on_cpu_;
  std::optional<BatchKernels> kernels_;
  ResidentJob resident_;
  Handle memory_;
  double* spare_books_ = nullptr;
  std::size_t tile_rows_ = 0;
  Launch launch_;
};

}  // namespace lockstep
