// What a result rests on that is doubtful. See docs/backtesting.md.
#pragma once

#include <string>
#include <vector>

#include "backtest/run/backtest.hpp"
#include "kernels/model/market.hpp"

namespace lockstep {

/// Sentences, and none for a clean run. `result` is of `job`, and that of `market`.
std::vector<std::string> warnings_of(const BacktestResult& result, const Market& market,
                                     const Job& job, bool gaps_are_filled);

/// Those that hold for any strategy on the job's candles.
std::vector<std::string> warnings_of(const Market& market, const Job& job);

}  // namespace lockstep
