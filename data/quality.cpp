#include "data/quality.hpp"

#include <algorithm>
#include <functional>

namespace lockstep {
namespace {

template <class Item, class Size>
void keep_if_large(std::vector<Item>& largest, const Item& item, Size Item::* size) {
  largest.insert(std::ranges::upper_bound(largest, item.*size, std::greater(), size), item);
  if (largest.size() > Quality::listed) largest.pop_back();
}

double move_of(std::span<const Candle> candles, std::size_t row) {
  const double before = row > 0 ? candles[row - 1].close : candles[row].open;
  return (std::max(candles[row].high, before) - std::min(candles[row].low, before)) / before;
}

/// The median move in a sample of these candles, leaving out those that do not move.
double usual_move(std::span<const Candle> candles, std::size_t first, std::size_t end) {
  constexpr std::size_t sampled = 64;
  std::vector<double> moves;
  for (std::size_t row = first; row < end; row += 1 + (end - first) / sampled) {
    if (const double move = move_of(candles, row); move > 0) moves.push_back(move);
  }
  if (moves.empty()) return 0;
  const auto middle = moves.begin() + (std::ssize(moves) - 1) / 2;
  std::ranges::nth_element(moves, middle);
  return *middle;
}

}  // namespace

Quality::Quality(std::span<const Candle> candles, Millis timeframe) {
  constexpr std::size_t stretch = 500;
  constexpr double least_times_usual = 20;
  double usual = 0;
  for (std::size_t row = 0; row < candles.size(); ++row) {
    if (row % stretch == 0) {
      const std::size_t end = std::min(row + stretch, candles.size());
      usual = usual_move(candles, end - std::min(end, stretch), end);
    }
    if (const double move = move_of(candles, row); usual > 0 && move > least_times_usual * usual) {
      ++outliers;
      keep_if_large(largest_outliers, {candles[row].time, move, move / usual},
                    &Outlier::times_usual);
    }
    const Millis step = row > 0 ? candles[row].time - candles[row - 1].time : 0;
    // The count is rounded, because summer time moves some opens by an hour.
    if (2 * step < 3 * timeframe) continue;
    const auto missing = static_cast<std::size_t>((step + timeframe / 2) / timeframe - 1);
    ++holes;
    missing_candles += missing;
    keep_if_large(longest_holes, {candles[row - 1].time + timeframe, candles[row].time, missing},
                  &Hole::missing);
  }
}

}  // namespace lockstep
