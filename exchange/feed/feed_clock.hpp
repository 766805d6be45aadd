#pragma once

#include <boost/asio/steady_timer.hpp>

#include "exchange/transport/async.hpp"
#include "strategy/candle.hpp"

namespace lockstep {

/// The only way in which a Feed reads the time or waits. This class uses the system's clocks, and
/// tests derive one that they move themselves.
class FeedClock {
 public:
  virtual ~FeedClock() = default;

  static FeedClock& system();

  /// The time never jumps, and its origin means nothing.
  virtual SteadyClock::time_point now() const { return SteadyClock::now(); }
  /// Milliseconds since 1970 in UTC.
  virtual Millis utc() const;
  /// Returns at `moment`, or sooner if `alarm` is cancelled.
  virtual Task<> wait(asio::steady_timer* alarm, SteadyClock::time_point moment);

  Task<> sleep_for(SteadyClock::duration length);
};

}  // namespace lockstep
