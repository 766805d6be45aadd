#pragma once

#include <chrono>

#include "exchange/core/market_events.hpp"

namespace lockstep {

class FeedClock;

/// Market time between two readings of a venue's clock, and the deadlines that follow from it.
class VenueClock {
 public:
  using Wall = std::chrono::steady_clock;

  /// `reading` has just arrived. `grace` is how long after its close a candle may take.
  VenueClock(const MarketClock& reading, Millis grace, const FeedClock& local);

  bool replay() const { return reading_.replay; }
  /// The venue moves only when acknowledged.
  bool stepped() const { return reading_.speed == 0; }

  /// A real venue's time runs on by itself. A replay's is the latest that it has shown, so that a
  /// moment's delay at high speed does not make a candle late.
  Millis now() const;
  void advance_to(Millis shown);
  /// False for a time that a real venue cannot have reached.
  bool plausible(Millis time) const;

  /// As of the reading, REST gives the candles closed by this time in their final form.
  Millis final_by() const;
  /// As of the reading, a candle closed by this time that REST lacks will not come.
  Millis complete_by() const;

  /// When to ask REST for a candle that closes at `close` and has not come.
  Wall::time_point deadline(Millis close) const;

 private:
  Millis running_time() const;

  MarketClock reading_;
  const FeedClock* local_;
  Wall::time_point read_at_;
  Millis grace_;
  Millis shown_;
};

}  // namespace lockstep
