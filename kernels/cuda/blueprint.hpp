#pragma once

#include "kernels/cuda/device/launch.hpp"
#include "kernels/run.hpp"
#include "kernels/sweep/series_pool.hpp"

namespace lockstep {

/// What a job's sets need on a GPU: the memory of each, and the different settings of their series.
/// It is worked out on the host, once for all batches and GPUs.
struct Blueprint {
  /// The sets must outlive it, and there must be at least one.
  Blueprint(const StrategyModule& strategy, const Job& job, const ParamSets& all_sets);

  const ParamSets& sets;
  int pairs;
  bool has_paths;  ///< Sets that trade different candles share nothing.
  GpuKernel trader;
  std::vector<double> ticks;  ///< [pair]
  /// The layout, the windows and the sizes of a set's memory.
  Launch launch;
  std::vector<SeriesPool> pools;    ///< [series]
  std::vector<SeriesShare> shares;  ///< [series]: the part that is the same in every batch.
};

}  // namespace lockstep
