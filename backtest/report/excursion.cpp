#include "backtest/report/excursion.hpp"

#include <algorithm>

#include "backtest/metrics.hpp"

namespace lockstep {

namespace {

/// The candle's finer ones where it has any, and otherwise itself.
std::span<const Candle> parts_of(const Market& market, std::size_t row, int pair) {
  const MarketExtras& extras = market.extras;
  const std::size_t cell = row * market.pairs().size() + pair;
  if (extras.details.empty() || extras.detail_starts[cell] == extras.detail_starts[cell + 1])
    return market.row(row).subspan(pair, 1);
  return std::span(extras.details)
      .subspan(extras.detail_starts[cell],
               extras.detail_starts[cell + 1] - extras.detail_starts[cell]);
}

}  // namespace

Excursion excursion_of(const Trade& trade, const Market& market) {
  Excursion excursion;
  const auto reach = [&](double price) {
    const double gain = trade.side * (price - trade.entry_price) / trade.entry_price;
    excursion.favourable = std::max(excursion.favourable, gain);
    excursion.adverse = std::max(excursion.adverse, -gain);
  };
  const auto worst = [&](const Candle& one) { return trade.side > 0 ? one.low : one.high; };
  const auto best = [&](const Candle& one) { return trade.side > 0 ? one.high : one.low; };
  const std::size_t entry_row = market.row_from(trade.entry_time);
  const std::size_t exit_row = market.row_from(trade.exit_time);
  for (std::size_t row = entry_row; row <= exit_row; ++row) {
    const Candle& candle = market.row(row)[trade.pair];
    if (!exists(candle)) continue;
    // Only a limit order beats the open, and the candle's best price may have come before it.
    const bool from_open =
        row > entry_row || trade.side * trade.entry_price >= trade.side * candle.open;
    if (row < exit_row || trade.reason == ExitReason::end_of_data) {
      reach(candle.close);
      reach(worst(candle));
      if (from_open) reach(best(candle));
      continue;
    }
    const std::span<const Candle> parts = parts_of(market, row, trade.pair);
    const Candle& last = parts[trade.exit_step / 2];
    for (const Candle& part : parts.first(trade.exit_step / 2)) {
      if (from_open || trade.side * worst(part) < trade.side * trade.entry_price)
        reach(worst(part));
      if (from_open) reach(best(part));
    }
    if (from_open) reach(last.open);
    // The worst price may have come before the target, and in doubt it has.
    if (trade.reason == ExitReason::target && trade.exit_step % 2 == 1) reach(worst(last));
  }
  reach(trade.exit_price);
  return excursion;
}

double r_multiple(const Trade& trade) { return ratio(trade.profit, trade.risk); }

}  // namespace lockstep
