#pragma once

#include "backtest/run/grid.hpp"
#include "backtest/run/metrics.hpp"
#include "cli/experiment.hpp"

namespace lockstep {

struct SweepPlan {
  std::vector<std::string> grids;  ///< As they were given, one for each axis.
  std::vector<Axis> axes;
  const MetricField* objective = &metric_named("total_return");

  void declare_objective(Command& command);
  void add_grid(const StrategyModule& strategy, const std::string& text);

  /// From the keys that run_sweep() adds to a manifest.
  static SweepPlan recorded(const Json& manifest, const StrategyModule& strategy);
};

struct SweepFlags : ExperimentFlags {
  SweepPlan plan;
  std::filesystem::path out;

  void declare(Command& command);
};

struct SweepHooks {
  std::stop_token stop;
  RemoteEvaluator remote;
};

struct SweepOutcome {  // NOLINT(bugprone-exception-escape): Json's destructor allocates
  Printout printout;
  ParamSets sets;
  std::vector<Metrics> metrics;  ///< [set]
};

/// Of any sets. The plan's axes say only which parameters vary.
SweepOutcome sweep_sets(const Experiment& experiment, const TradingFlags& trading,
                        const SweepPlan& plan, ParamSets sets, const SweepHooks& hooks);

SweepOutcome run_sweep(const ExperimentFlags& flags, const SweepPlan& plan,
                       const std::filesystem::path& out_file = {}, const SweepHooks& hooks = {});

}  // namespace lockstep
