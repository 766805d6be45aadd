#pragma once

#include <vector>

#include "backtest/report/analysis/curves.hpp"
#include "backtest/report/analysis/excursion.hpp"
#include "backtest/run/backtest.hpp"
#include "kernels/run.hpp"

namespace lockstep {

/// A backtest's result, with the curves and the figures of each trade that the candle loop does not
/// keep. Every report is made from it.
struct Analysis {
  /// `backtest` is the result of `job`, which must run to the last row of `traded`. The market must
  /// outlive the analysis.
  Analysis(const StrategyChoice& choice, const Market& traded, const Job& job,
           BacktestResult backtest, bool with_traces);

  const StrategyModule& strategy;
  const Market& market;
  std::size_t first_row;
  AccountSettings terms;
  BacktestResult result;
  Curves curves;
  std::vector<double> falls;  ///< The drawdown of each of the curves' rows.
  BuyAndHold held;
  std::vector<Excursion> excursions;  ///< [trade]

  /// In these functions, as in the curves, `index` counts from the first traded row.
  std::size_t rows() const { return curves.equity.size(); }
  Millis time(std::size_t index) const { return market.time(first_row + index); }
  const Candle& candle(std::size_t index, std::size_t pair) const {
    return market.row(first_row + index)[pair];
  }
  /// Call this only if the analysis was made `with_traces`.
  double traced(std::size_t index, std::size_t pair, std::size_t trace) const {
    return curves.traces[(index * market.pairs().size() + pair) * strategy.traces.size() + trace];
  }
};

}  // namespace lockstep
