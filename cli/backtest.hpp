#pragma once

#include "backtest/report/analysis/analysis.hpp"
#include "cli/experiment.hpp"

namespace lockstep {

/// An empty path stands for a file that is not wanted.
struct BacktestFiles {
  std::filesystem::path trades;
  std::filesystem::path traces;
  std::filesystem::path report;
};

struct BacktestFlags : ExperimentFlags {
  BacktestFiles outputs;

  void declare(Command& command);
};

Printout run_backtest(const ExperimentFlags& flags, const BacktestFiles& files = {},
                      const std::function<void(const Analysis&)>& on_analysis = {});

}  // namespace lockstep
