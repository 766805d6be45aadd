#pragma once

#include <cstdint>

namespace lockstep {

/// Milliseconds: since 1970 UTC for a moment, or a plain length of time.
using Millis = std::int64_t;

inline constexpr Millis millis_per_day = 86'400'000;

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
