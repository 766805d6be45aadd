#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <boost/asio/steady_timer.hpp>

#include "exchange/feed/feed.hpp"
#include "exchange/feed/venue_clock.hpp"

namespace lockstep {

/// The feed's state that lasts as long as one connection.
struct Feed::Session {
  struct LatestQuote {
    Quote quote;
    Millis time;
    bool delivered;
  };
  struct QuoteStatus {
    bool was_published = false;  ///< A quote has gone out since the last look for quiet pairs.
    /// The latest candle in which a quote was published, or in which REST had none.
    std::optional<Millis> known_in;
  };

  std::shared_ptr<MarketStream> stream;
  VenueClock clock;
  asio::steady_timer alarm;  ///< Wakes follow(), at a deadline or when cancelled.
  std::vector<std::optional<LatestQuote>> quotes;  ///< [pair]
  std::vector<QuoteStatus> statuses;               ///< [pair]
  std::vector<std::optional<MarkPrice>> marks;     ///< [pair]; the latest, until it is delivered.
  Millis opened_at = clock.now();
  std::optional<std::string> lost_because;
  std::optional<ReplayStep> step;  ///< The replay's latest step, until it is acknowledged.
  std::optional<Bar> held;         ///< A bar that the listener is not ready for.
  /// After a very late candle, the other pairs have until then before its bar is settled.
  SteadyClock::time_point settle_after;
  std::string told_trouble;  ///< What the listener last heard of ContractFetcher::trouble().
  int silent_deadlines = 0;
  bool is_caught_up = false;  ///< The first backfill is done.
};

}  // namespace lockstep
