// Market data as the daemon sees it, whatever the venue. A pair is its place in the daemon's list.
#pragma once

#include <optional>
#include <vector>

#include "strategy/candle.hpp"

namespace lockstep {

/// The candles of all pairs that opened at one time and have closed.
struct Bar {
  Millis time = 0;
  std::vector<std::optional<Candle>> candles;  ///< [pair]; empty where the venue has a hole.
  Millis age = 0;                              ///< Market time from its close to its delivery.
  bool recovered = false;  ///< The stream missed some of it, so its quotes may be missed too.
};

struct Quote {
  int pair = 0;
  double bid = 0;
  double ask = 0;
};

struct ClosedCandle {
  int pair = 0;
  Candle candle;
};

/// Only a simulated venue sends this: all that happened before `now` has been sent.
struct ReplayStep {
  Millis now = 0;
  bool last = false;
};

struct MarketClock {
  Millis now = 0;
  bool replay = false;
  double speed = 1;  ///< Market time per wall time. 0 is a replay that waits for acknowledgements.
};

}  // namespace lockstep
