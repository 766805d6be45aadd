// Backtests many parameter sets on one job, and ranks them.
#pragma once

#include <string>
#include <vector>

#include "backtest/run/metrics.hpp"
#include "kernels/run.hpp"

namespace lockstep {

struct SweepResult {
  Backend backend;
  std::vector<Metrics> metrics;  ///< [set]
  double seconds = 0;            ///< The time spent computing, without loading.
  std::string digest;
};

/// Runs the sets. After a GPU error, `auto` runs them again on the CPU, and `backend` then says
/// why. A GPU result that differs from the CPU's is an error. With `compute.must_finish`, every GPU
/// error falls back to the CPU.
std::vector<Summary> run_or_fall_back(Backend& backend, const StrategyModule& strategy,
                                      const Compute& compute, const Job& job, const ParamSets& sets,
                                      const Supervision& supervision);

/// On a GPU, the best set by `objective` is among those that the CPU checks.
SweepResult sweep(const StrategyModule& strategy, const ParamSets& sets, const Job& job,
                  const Compute& compute, const MetricField& objective,
                  Supervision supervision = {});

std::string digest_of(std::span<const Metrics> all);

/// Returns the indices of at most `count` sets, best first. Ties keep their order, and undefined
/// figures go last.
std::vector<std::size_t> best_sets(const SweepResult& result, const MetricField& objective,
                                   std::size_t count);

/// 1 + the number of sets that are better than `set`.
std::size_t rank_of(const SweepResult& result, const MetricField& objective, std::size_t set);

}  // namespace lockstep
