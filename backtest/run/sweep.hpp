#pragma once

#include <string>
#include <vector>

#include "backtest/run/metrics.hpp"
#include "kernels/run.hpp"

namespace lockstep {

struct SweepResult {
  Backend backend;
  std::vector<Metrics> metrics;  ///< [set]
  double seconds = 0;            ///< Of computation alone.
  std::string digest;
};

/// After a device error `auto` does the job again on the CPU, and `backend` then says why. Bits
/// that differ fail it.
std::vector<Summary> run_or_fall_back(Backend& backend, const StrategyModule& strategy,
                                      const Compute& compute, const Job& job, const ParamSets& sets,
                                      const Supervision& supervision);

/// On a GPU, the best set by `objective` is among those that the CPU checks.
SweepResult sweep(const StrategyModule& strategy, const ParamSets& sets, const Job& job,
                  const Compute& compute, const MetricField& objective,
                  Supervision supervision = {});

std::string digest_of(std::span<const Metrics> all);

/// The sets, best first, at most `count` of them. Ties keep their order; undefined figures go last.
std::vector<std::size_t> best_sets(const SweepResult& result, const MetricField& objective,
                                   std::size_t count);

/// 1 + the number of sets that are better than `set`.
std::size_t rank_of(const SweepResult& result, const MetricField& objective, std::size_t set);

}  // namespace lockstep
