#include "backtest/validation/statistics/market_days.hpp"

#include <cmath>

#include "base/time/time.hpp"
#include "kernels/loop/equity_stats.hpp"

namespace lockstep {

MarketDays::MarketDays(const Market& market, const RowRange& range)
    : rows(range), pair_returns(market.pairs().size()) {
  Millis day_end = 0;
  for (std::size_t row = range.first; row < range.end; ++row) {
    if (dates.empty() || market.time(row) >= day_end) {
      day_end = end_of_day(market.time(row));
      dates.push_back((day_end - 1) / millis_per_day);
      last_rows.emplace_back();
    }
    last_rows.back() = row;
  }
  for (std::size_t pair = 0; pair < pair_returns.size(); ++pair) {
    double before = undefined;
    std::size_t row = range.first;
    for (const std::size_t last : last_rows) {
      for (; !is_defined(before) && row <= last; ++row) before = market.row(row)[pair].open;
      const double close = market.row(last)[pair].close;
      pair_returns[pair].push_back(before > 0 ? close / before - 1 : 0);
      if (is_defined(before)) before = close;
    }
  }
  const Extent extent = Extent::of(market.job({}, range.first, range.end));
  to_annual = std::sqrt(extent.days_a_year(static_cast<double>(size())));
}

std::vector<double> MarketDays::returns_of(std::span<const double> equity, double cash) const {
  std::vector<double> returns;
  for (const std::size_t last : last_rows) {
    const double value = equity[last - rows.first];
    returns.push_back(cash > 0 ? value / cash - 1 : 0);
    cash = value;
  }
  return returns;
}

}  // namespace lockstep
