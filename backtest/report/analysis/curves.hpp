// Figures that follow from the equity or the trades of each row. See docs/reports.md.
#pragma once

#include <span>
#include <vector>

#include "kernels/model/market.hpp"

namespace lockstep {

/// The fall of each value from the peak so far, as a positive fraction. `initial` is the first
/// peak.
std::vector<double> drawdowns(std::span<const double> equity, double initial);

/// A stretch of time in which equity stays under an earlier peak. Its times are candle closes.
struct DrawdownSpell {
  Millis peak = 0;
  Millis trough = 0;
  Millis end = 0;  ///< The recovery, or else the last close.
  bool recovered = false;
  double depth = 0;

  Millis length() const { return end - peak; }
};

/// `falls` are the drawdowns() of the market's rows from `first_row` on.
std::vector<DrawdownSpell> drawdown_spells(std::span<const double> falls, const Market& market,
                                           std::size_t first_row);

/// An equal share of the cash in each pair from its first open on, at no cost.
struct BuyAndHold {
  std::vector<double> equity;        ///< [row, counted from `first_row`]
  std::vector<double> pair_returns;  ///< Undefined for a pair with no candle.
};

BuyAndHold buy_and_hold(const Market& market, std::size_t first_row, double cash);

/// The share of the rows from `first_row` on in which any of the trades was open.
double exposure(std::span<const Trade> trades, const Market& market, std::size_t first_row);

}  // namespace lockstep
