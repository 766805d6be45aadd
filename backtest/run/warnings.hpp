// Warnings about doubtful data or assumptions behind a result. See docs/backtesting.md.
#pragma once

#include <string>
#include <vector>

#include "backtest/run/backtest.hpp"
#include "kernels/model/market.hpp"

namespace lockstep {

/// Returns a sentence for each warning. `result` must come from `job`, and `job` from `market`.
std::vector<std::string> warnings_of(const BacktestResult& result, const Market& market,
                                     const Job& job, bool gaps_are_filled);

/// Returns the warnings that hold for any strategy on the job's candles.
std::vector<std::string> warnings_of(const Market& market, const Job& job);

}  // namespace lockstep
