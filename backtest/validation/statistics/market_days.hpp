#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "backtest/run/context.hpp"

namespace lockstep {

/// The days of a range that have a candle. A run's daily returns have one value for each of them.
struct MarketDays {
  MarketDays(const Market& market, const RowRange& range);

  std::size_t size() const { return dates.size(); }
  /// The daily returns of an equity curve that has a value for each row, and began as `cash`.
  std::vector<double> returns_of(std::span<const double> equity, double cash) const;

  RowRange rows;
  std::vector<std::int64_t> dates;  ///< In days since 1970.
  std::vector<std::size_t> last_rows;
  /// [pair][day], counted from the pair's first open in the range. 0 while the pair has no price.
  std::vector<std::vector<double>> pair_returns;
  double to_annual = 0;  ///< Turns a daily Sharpe ratio into an annual one.
};

}  // namespace lockstep
