#include "backtest/market/sides.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/time/time.hpp"

namespace lockstep {
namespace {

const Candle* find_candle(std::span<const Series> all, const std::string& pair, Millis time) {
  const auto series = std::ranges::find(all, pair, &Series::pair);
  if (series == all.end()) return nullptr;
  const auto found = std::ranges::lower_bound(series->candles, time, {}, &Candle::time);
  return found != series->candles.end() && found->time == time ? &*found : nullptr;
}

Candle scaled(Candle candle, double factor) {
  for (double* price : {&candle.open, &candle.high, &candle.low, &candle.close}) *price *= factor;
  return candle;
}

}  // namespace

double mean_spread(std::span<const Series> bids, std::span<const Series> asks) {
  double sum = 0;
  double count = 0;
  for (const Series& series : bids) {
    for (const Candle& bid : series.candles) {
      const Candle* const ask = find_candle(asks, series.pair, bid.time);
      if (ask == nullptr) continue;
      if (ask->low < bid.low || ask->high < bid.high) {
        throw InputError("the ask of {} lies under its bid at {}; are the files swapped?",
                         series.pair, format_time(bid.time));
      }
      sum += 2 * (ask->close - bid.close) / (ask->close + bid.close);
      count += 1;
    }
  }
  if (count == 0) throw InputError("no bid candle has an ask candle of its pair and time");
  return std::max(sum / count, 0.0);
}

std::size_t attach_sides(Market& market, std::span<const Series> bids, std::span<const Series> asks,
                         double spread) {
  std::vector<Candle>& sides = market.extras.sides;
  sides.reserve(2 * market.rows() * market.pairs().size());
  std::size_t without = 0;
  for (std::size_t row = 0; row < market.rows(); ++row) {
    for (std::size_t pair = 0; pair < market.pairs().size(); ++pair) {
      const Candle& mid = market.row(row)[pair];
      const Candle* const bid = find_candle(bids, market.pairs()[pair], mid.time);
      const Candle* const ask = find_candle(asks, market.pairs()[pair], mid.time);
      const bool has_both = exists(mid) && bid != nullptr && ask != nullptr;
      sides.push_back(has_both ? *bid : scaled(mid, 1 - spread / 2));
      sides.push_back(has_both ? *ask : scaled(mid, 1 + spread / 2));
      if (exists(mid) && !has_both) ++without;
    }
  }
  return without;
}

}  // namespace lockstep
