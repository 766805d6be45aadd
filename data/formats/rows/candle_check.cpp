#include "data/formats/rows/candle_check.hpp"

#include <utility>

#include <fmt/core.h>

#include "base/time/time.hpp"

namespace lockstep {

std::optional<std::string> candle_fault(const Candle& candle) {
  if (is_sound_candle(candle)) return std::nullopt;
  if (candle.time < 0 || candle.time >= end_of_time) {
    return fmt::format("time {} is not between the years 1970 and 9999", candle.time);
  }
  if (candle.high < candle.low) {
    return fmt::format("high {} is under low {}", candle.high, candle.low);
  }
  if (candle.low <= 0) return fmt::format("low {} is not above 0", candle.low);
  if (!is_price(candle.low) || !is_price(candle.high)) {
    return fmt::format("prices must lie between {} and {}", least_price, most_price);
  }
  for (const auto& [name, price] : {std::pair("open", candle.open), {"close", candle.close}}) {
    if (price < candle.low || price > candle.high) {
      return fmt::format("{} {} lies outside low {} and high {}", name, price, candle.low,
                         candle.high);
    }
  }
  return candle.volume < 0 ? fmt::format("volume {} is negative", candle.volume)
                           : "a value is not a number";
}

}  // namespace lockstep
