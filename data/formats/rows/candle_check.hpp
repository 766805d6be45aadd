// Checks that a candle's values are possible.
#pragma once

#include <optional>
#include <string>

#include "base/time/time.hpp"

namespace lockstep {

// These bounds are wide enough for any market, and narrow enough that no amount made from a price
// overflows.
inline constexpr double least_price = 1e-18;
inline constexpr double most_price = 1e18;

constexpr bool is_price(double value) { return value >= least_price && value <= most_price; }

/// Whether candle_fault() would find nothing. It is quick enough for millions of rows.
constexpr bool is_sound_candle(const Candle& candle) {
  const auto is_inside = [&](double price) { return price >= candle.low && price <= candle.high; };
  return candle.time >= 0 && candle.time < end_of_time && is_price(candle.low) &&
         is_price(candle.high) && is_inside(candle.open) && is_inside(candle.close) &&
         candle.volume >= 0;
}

/// What is wrong with a candle from a file or a venue, if anything.
std::optional<std::string> candle_fault(const Candle& candle);

}  // namespace lockstep
