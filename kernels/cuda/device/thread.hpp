// The bodies of a strategy's kernels. They also compile for the host, where the tests run them.
#pragma once

#include "kernels/cuda/device/one_pair.hpp"
#include "kernels/cuda/device/portfolio.hpp"
#include "kernels/cuda/device/series.hpp"
#include "kernels/loop/block.hpp"

namespace lockstep::inline backtester {

/// Builds a set's strategies, draws its path if it has one, and opens its account.
template <class S>
LOCKSTEP_FN void start_set(const Launch& launch, std::size_t set) {
  const Job& job = launch.job;
  double* const arena = launch.strategies.interleaved(set, 0);
  for (std::size_t slot = 0; slot < launch.layout.states; ++slot)
    arena[slot * warp_threads] = undefined;

  const Block block{launch.params + set * params_count<S>, 1};
  WindowPlan windows = launch.windows;
  for (int pair = 0; pair < job.pairs; ++pair) {
    Setup<double> setup(job.timeframe,
                        arena + launch.layout.states / job.pairs * pair * warp_threads, &windows,
                        warp_threads);
    setup.set_live(job.is_live);
    if constexpr (lists_series<S>) note_given_series<S>(block, setup);
    Gathered<S>::scatter(make_strategy<S>(block, setup), strategy_words<S>(launch, set, pair));
  }
  if (launch.has_paths()) {
    Job* const path = launch.path_of(set);
    new (path) Job(PathMaker<double>(job, set, path + 1).draw());
  }
  Books<goes_short<S, double>>(launch, set).open();
}

/// A kernel's whole body. Threads beyond the last do nothing.
template <class S, GpuKernel Kernel>
LOCKSTEP_FN void run_gpu_thread(const Launch& launch, unsigned block, unsigned thread) {
  const std::size_t index = std::size_t{block} * block_threads + thread;
  if (index >= launch.threads_of(Kernel)) return;
  if constexpr (Kernel == GpuKernel::start) {
    start_set<S>(launch, index);
  } else if constexpr (Kernel == GpuKernel::series) {
    SeriesThread<S>{launch, index}.run();
  } else if constexpr (Kernel == GpuKernel::one_pair) {
    OnePairThread<S>::run(launch, index);
  } else {
    PortfolioThread<S>::run(launch, index);
  }
}

}  // namespace lockstep::inline backtester
