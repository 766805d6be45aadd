// The candle, and time in milliseconds.
#pragma once

#include <cstdint>

#include "strategy/lanes.hpp"

namespace lockstep {

/// A moment, in milliseconds since 1970 UTC, or a length of time in milliseconds.
using Millis = std::int64_t;

inline constexpr Millis millis_per_second = 1000;
inline constexpr Millis millis_per_minute = 60 * millis_per_second;
inline constexpr Millis millis_per_hour = 60 * millis_per_minute;
inline constexpr Millis millis_per_day = 24 * millis_per_hour;
inline constexpr Millis millis_per_week = 7 * millis_per_day;

/// The start of the UTC hour, day, week or other period of `length` that holds `time`. Weeks begin
/// on Monday. Three-day periods begin when Binance's do: on days whose number since 1970 leaves 1
/// when divided by 3.
LOCKSTEP_FN Millis start_of(Millis time, Millis length) {
  Millis shift = length % (3 * millis_per_day) == 0 ? 2 * millis_per_day : 0;
  // 1970 began on a Thursday.
  if (length % millis_per_week == 0) shift = 3 * millis_per_day;
  return time - (time + shift) % length;
}

/// When a candle closes: one timeframe after its open, or at the next candle's open if that comes
/// sooner, as it does for a short month.
LOCKSTEP_FN Millis close_of(Millis open, Millis timeframe, Millis next_open) {
  return open + timeframe < next_open ? open + timeframe : next_open;
}

/// A closed candle. `time` is when it opened.
struct Candle {
  Millis time = 0;
  double open = 0;
  double high = 0;
  double low = 0;
  double close = 0;
  double volume = 0;

  bool operator==(const Candle&) const = default;
};

}  // namespace lockstep
