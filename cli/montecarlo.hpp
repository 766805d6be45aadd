#pragma once

#include "backtest/validation/monte_carlo.hpp"
#include "cli/experiment.hpp"

namespace lockstep {

struct MonteCarloFlags : ExperimentFlags {
  MonteCarloSettings settings;
  std::filesystem::path out;
  std::filesystem::path report;

  void declare(Command& command);
};

/// `paths` is given each path's metrics.
Printout run_monte_carlo(const MonteCarloFlags& options, const std::stop_token& stop = {},
                         std::vector<Metrics>* paths = nullptr);

}  // namespace lockstep
