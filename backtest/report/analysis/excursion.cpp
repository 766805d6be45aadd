#include "backtest/report/analysis/excursion.hpp"

#include <algorithm>

#include "backtest/run/metrics.hpp"

namespace lockstep {

namespace {

/// Returns the finer candles that make up a candle, or the candle itself if it has none.
std::span<const Candle> parts_of(const Market& market, std::size_t row, int pair) {
  const MarketExtras& extras = market.extras;
  const std::size_t cell = row * market.pairs().size() + pair;
  if (extras.details.empty() || extras.detail_starts[cell] == extras.detail_starts[cell + 1])
    return market.row(row).subspan(pair, 1);
  return std::span(extras.details)
      .subspan(extras.detail_starts[cell],
               extras.detail_starts[cell + 1] - extras.detail_starts[cell]);
}

/// Tracks the best and the worst price that a trade met.
class Extremes {
 public:
  explicit Extremes(const Trade& trade) : trade_(trade) {}

  const Excursion& excursion() const { return excursion_; }

  void reach(double price) {
    const double gain = trade_.side * (price - trade_.entry_price) / trade_.entry_price;
    excursion_.favourable = std::max(excursion_.favourable, gain);
    excursion_.adverse = std::max(excursion_.adverse, -gain);
  }

  /// Unless the trade was held `from_open`, the candle's best price may have preceded the entry.
  void hold_to_close(const Candle& candle, bool from_open) {
    if (from_open) reach(trade_.side > 0 ? candle.high : candle.low);
    if (from_open || trade_.side * worst(candle) < trade_.side * trade_.entry_price)
      reach(worst(candle));
  }

  void leave_in(std::span<const Candle> parts, bool from_open) {
    const Candle& last = parts[trade_.exit_step / 2];
    for (const Candle& part : parts.first(trade_.exit_step / 2)) hold_to_close(part, from_open);
    if (from_open) reach(last.open);
    // The worst price may have come before the target, so assume that it did.
    if (trade_.reason == ExitReason::target && trade_.exit_step % 2 == 1) reach(worst(last));
  }

 private:
  double worst(const Candle& candle) const { return trade_.side > 0 ? candle.low : candle.high; }

  const Trade& trade_;
  Excursion excursion_;
};

}  // namespace

Excursion excursion_of(const Trade& trade, const Market& market) {
  Extremes extremes(trade);
  const std::size_t entry_row = market.row_from(trade.entry_time);
  const std::size_t exit_row = market.row_from(trade.exit_time);
  for (std::size_t row = entry_row; row <= exit_row; ++row) {
    const Candle& candle = market.row(row)[trade.pair];
    if (!exists(candle)) continue;
    // An entry at a better price than the open was a limit order, filled inside the candle.
    const bool from_open =
        row > entry_row || trade.side * trade.entry_price >= trade.side * candle.open;
    if (row < exit_row || trade.reason == ExitReason::end_of_data) {
      extremes.hold_to_close(candle, from_open);
      extremes.reach(candle.close);
    } else {
      extremes.leave_in(parts_of(market, row, trade.pair), from_open);
    }
  }
  extremes.reach(trade.exit_price);
  return extremes.excursion();
}

double r_multiple(const Trade& trade) { return ratio(trade.profit, trade.risk); }

}  // namespace lockstep
