#include "backtest/report/analysis/tally.hpp"

#include <cmath>

#include "backtest/run/metrics.hpp"

namespace lockstep {

void Sample::add(double value) {
  if (!is_defined(value)) return;
  count += 1;
  sum += value;
  least = std::fmin(least, value);
  most = std::fmax(most, value);
}

double Sample::mean() const { return ratio(sum, count); }

void Tally::add(const Trade& trade, const Excursion& excursion) {
  profits.add(trade.profit);
  if (trade.profit > 0) wins.add(trade.profit);
  if (trade.profit < 0) losses.add(trade.profit);
  r_multiples.add(r_multiple(trade));
  favourable.add(excursion.favourable);
  adverse.add(excursion.adverse);
  seconds_held.add(seconds_of(trade.exit_time - trade.entry_time));
  fees += trade.fees;
}

}  // namespace lockstep
