// Runs one parameter set, and keeps its trades.
#pragma once

#include <string>
#include <vector>

#include "backtest/run/metrics.hpp"
#include "backtest/settings.hpp"
#include "kernels/backend.hpp"

namespace lockstep {

struct BacktestResult {
  Backend backend;
  Metrics metrics;
  std::vector<Trade> trades;
  std::string digest;
  Departures departures;
};

BacktestResult backtest(const StrategyChoice& strategy, const Job& job, const Compute& compute);

/// Counts the candles that a job trades, over all its pairs.
std::size_t traded_candles(const Job& job);

}  // namespace lockstep
