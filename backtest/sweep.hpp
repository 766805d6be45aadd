#pragma once

#include <string>
#include <vector>

#include "backtest/metrics.hpp"
#include "kernels/run.hpp"

namespace lockstep {

struct SweepResult {
  Backend backend;
  std::vector<Metrics> metrics;  ///< [set]
  double seconds = 0;            ///< Of computation alone.
  std::string digest;
};

SweepResult sweep(const StrategyModule& strategy, const ParamSets& sets, const Job& job,
                  const Compute& compute, const Supervision& supervision = {});

/// The sets, best first, at most `count` of them. Ties keep their order; undefined figures go last.
std::vector<std::size_t> best_sets(const SweepResult& result, const MetricField& objective,
                                   std::size_t count);

/// 1 + the number of sets that are better than `set`.
std::size_t rank_of(const SweepResult& result, const MetricField& objective, std::size_t set);

}  // namespace lockstep
