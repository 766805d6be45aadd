#pragma once

#include "cli/experiment.hpp"

namespace lockstep {

/// An empty path stands for a file that is not wanted.
struct BacktestFiles {
  std::filesystem::path trades;
  std::filesystem::path traces;
  std::filesystem::path report;
};

Printout run_backtest(const ExperimentFlags& flags, const BacktestFiles& files = {});

}  // namespace lockstep
