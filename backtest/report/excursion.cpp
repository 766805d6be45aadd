#include "backtest/report/excursion.hpp"

#include <algorithm>

#include "backtest/metrics.hpp"
#include "kernels/fill_rules.hpp"

namespace lockstep {

Excursion excursion_of(const Trade& trade, const Market& market) {
  Excursion excursion;
  const auto reach = [&](double price) {
    const double gain = trade.side * (price - trade.entry_price) / trade.entry_price;
    excursion.favourable = std::max(excursion.favourable, gain);
    excursion.adverse = std::max(excursion.adverse, -gain);
  };
  const std::size_t entry_row = market.row_from(trade.entry_time);
  const std::size_t exit_row = market.row_from(trade.exit_time);
  for (std::size_t row = entry_row; row <= exit_row; ++row) {
    const Candle& candle = market.row(row)[trade.pair];
    if (!exists(candle)) continue;
    // Only a limit order beats the open, and the candle's best price may have come before it.
    const bool from_open =
        row > entry_row || trade.side * trade.entry_price >= trade.side * candle.open;
    const bool to_close = row < exit_row || trade.reason == ExitReason::end_of_data;
    if (from_open) reach(candle.open);
    if (!to_close) continue;
    reach(candle.close);
    reach(worst_price(candle, trade.side));
    if (from_open) reach(worst_price(candle, -trade.side));
  }
  reach(trade.exit_price);
  return excursion;
}

double r_multiple(const Trade& trade) { return ratio(trade.profit, trade.risk); }

}  // namespace lockstep
