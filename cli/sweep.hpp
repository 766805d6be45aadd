#pragma once

#include "backtest/grid.hpp"
#include "backtest/metrics.hpp"
#include "cli/experiment.hpp"

namespace lockstep {

struct SweepPlan {
  std::vector<std::string> grids;  ///< As they were given, one for each axis.
  std::vector<Axis> axes;
  const MetricField* objective = &metric_named("total_return");

  void add_grid(const StrategyModule& strategy, const std::string& text);

  /// From the keys that run_sweep() adds to a manifest.
  static SweepPlan recorded(const Json& manifest, const StrategyModule& strategy);
};

Printout run_sweep(const ExperimentFlags& flags, const SweepPlan& plan,
                   const std::filesystem::path& out_file = {});

}  // namespace lockstep
