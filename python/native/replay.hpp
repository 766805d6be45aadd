// Runs a finished backtest or Monte Carlo again, for the curves that few callers want.
#pragma once

#include <memory>

#include "backtest/api/experiment.hpp"
#include "backtest/validation/monte_carlo.hpp"
#include "bridge.hpp"

namespace lockstep {

/// _native.pyi describes what both functions return.
struct Replay {
  std::shared_ptr<const Experiment> experiment;
  MonteCarloSettings settings;  ///< For fan() alone.

  nb::tuple curves() const;
  nb::tuple fan() const;
};

}  // namespace lockstep
