#include "exchange/feed/mark_candles.hpp"

#include <algorithm>

namespace lockstep {

void MarkCandles::add_price(const MarkPrice& mark, Millis open, bool follows_break) {
  if (open < fetched_to_) return;
  const double price = mark.price;
  Built& built = candles_.try_emplace(open, Built{{open, price, price, price, price, 0}, 0, true})
                     .first->second;
  built.candle.high = std::max(built.candle.high, price);
  built.candle.low = std::min(built.candle.low, price);
  built.candle.close = price;
  built.last_heard = mark.time;
  built.is_unbroken = built.is_unbroken && !follows_break;
}

void MarkCandles::add_fetched(std::span<const Candle> candles, Millis to) {
  for (const Candle& candle : candles) candles_[candle.time] = {candle};
  fetched_to_ = std::max(fetched_to_, to);
}

bool MarkCandles::is_known(Millis first, Millis last) const {
  for (Millis open = last; open >= std::max(first, fetched_to_); open -= timeframe_) {
    const auto found = candles_.find(open);
    if (found == candles_.end() || !found->second.is_unbroken ||
        found->second.last_heard + longest_mark_silence < open + timeframe_) {
      return false;
    }
  }
  return true;
}

std::vector<Candle> MarkCandles::between(Millis from, Millis to) const {
  std::vector<Candle> found;
  for (auto next = candles_.lower_bound(from); next != candles_.end() && next->first < to; ++next)
    found.push_back(next->second.candle);
  return found;
}

std::optional<Candle> MarkCandles::take(Millis open) {
  const auto found = candles_.find(open);
  const auto candle = found == candles_.end() ? std::nullopt : std::optional(found->second.candle);
  candles_.erase(candles_.begin(), candles_.upper_bound(open));
  return candle;
}

}  // namespace lockstep
