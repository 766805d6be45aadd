#pragma once

#include <cstdint>

#include "strategy/lanes.hpp"

namespace lockstep {

/// Milliseconds: since 1970 UTC for a moment, or a plain length of time.
using Millis = std::int64_t;

inline constexpr Millis millis_per_second = 1000;
inline constexpr Millis millis_per_minute = 60 * millis_per_second;
inline constexpr Millis millis_per_hour = 60 * millis_per_minute;
inline constexpr Millis millis_per_day = 24 * millis_per_hour;
inline constexpr Millis millis_per_week = 7 * millis_per_day;

/// When the UTC hour, day, week or other length that holds `time` began. Weeks begin on Monday, and
/// three days as at Binance: on days whose number since 1970 leaves 1 when divided by 3.
LOCKSTEP_FN Millis start_of(Millis time, Millis length) {
  Millis shift = length % (3 * millis_per_day) == 0 ? 2 * millis_per_day : 0;
  // 1970 began on a Thursday.
  if (length % millis_per_week == 0) shift = 3 * millis_per_day;
  return time - (time + shift) % length;
}

/// When a candle closes. A short month, or the last candle before a break, ends at the next open.
LOCKSTEP_FN Millis close_of(Millis open, Millis timeframe, Millis next_open) {
  return open + timeframe < next_open ? open + timeframe : next_open;
}

/// A closed candle. Its time is its open.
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
