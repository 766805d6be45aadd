#pragma once

#include <atomic>
#include <map>
#include <memory>
#include <optional>
#include <vector>

#include "exchange/core/venue.hpp"
#include "exchange/feed/feed_clock.hpp"
#include "exchange/transport/event_loop.hpp"

namespace lockstep::test {

/// A feed's clock that jumps to the next wake-up whenever nothing is on its way over the network.
/// The adapter and its sockets stay real, and yet a test neither waits nor depends on the machine's
/// speed. A server on another thread may read utc().
class SimulatedClock final : public FeedClock {
 public:
  explicit SimulatedClock(Millis start = 0) : utc_(start) {}

  /// When each event of a stream is to reach the feed, in order. The server sends them all at once,
  /// and they are read at these times. Without the list, as for a replay that keeps its own time,
  /// the clock stands still while a stream is open.
  std::optional<std::vector<Millis>> arrivals;

  SteadyClock::time_point now() const override {
    return SteadyClock::time_point(std::chrono::milliseconds(utc()));
  }
  Millis utc() const override { return utc_; }
  Task<> wait(asio::steady_timer* alarm, SteadyClock::time_point moment) override;

  /// The clock stands still for as long as the result lives.
  std::shared_ptr<void> hold() const { return holds_; }
  /// The same venue, whose requests take no time and whose streams keep to `arrivals`.
  std::shared_ptr<Venue> attach(std::shared_ptr<Venue> venue);
  /// Runs the loop until it is stopped.
  void run(EventLoop& loop);

 private:
  std::atomic<Millis> utc_;
  std::multimap<Millis, asio::steady_timer*> sleepers_;
  std::shared_ptr<void> holds_ = std::make_shared<bool>();
};

}  // namespace lockstep::test
