#pragma once

#include <vector>

#include "backtest/report/analysis/curves.hpp"
#include "backtest/report/analysis/excursion.hpp"
#include "backtest/run/backtest.hpp"
#include "kernels/run.hpp"

namespace lockstep {

/// A backtest with all that the candle loop does not keep. Every report is made from it.
struct Analysis {
  /// `backtest` ran on `job`, which takes `traded` to its last row. The market must outlive it.
  Analysis(const StrategyChoice& choice, const Market& traded, const Job& job,
           BacktestResult backtest, bool with_traces);

  const StrategyModule& strategy;
  const Market& market;
  std::size_t first_row;
  double cash;
  BacktestResult result;
  Curves curves;
  std::vector<double> falls;  ///< The drawdown of each of the curves' rows.
  BuyAndHold held;
  std::vector<Excursion> excursions;  ///< [trade]

  /// `index` counts from the first row that trades, as in the curves.
  std::size_t rows() const { return curves.equity.size(); }
  Millis time(std::size_t index) const { return market.time(first_row + index); }
  const Candle& candle(std::size_t index, std::size_t pair) const {
    return market.row(first_row + index)[pair];
  }
  /// Only when it was made with traces.
  double traced(std::size_t index, std::size_t pair, std::size_t trace) const {
    return curves.traces[(index * market.pairs().size() + pair) * strategy.traces.size() + trace];
  }
};

}  // namespace lockstep
