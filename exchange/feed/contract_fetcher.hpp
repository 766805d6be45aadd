#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "exchange/core/venue.hpp"
#include "exchange/feed/contract_bars.hpp"
#include "exchange/feed/funding_pace.hpp"
#include "exchange/transport/backoff.hpp"
#include "exchange/transport/message.hpp"

namespace lockstep {

class FeedClock;
class VenueClock;

/// The part of a Feed that fetches the marks and the funding of perpetuals, and adds them to its
/// bars. A strategy acts only on bars, so none waits long for a call that fails or is rationed.
class ContractFetcher {
 public:
  ContractFetcher(Venue& venue, const FeedClock& clock, FundingPace& pace, ContractBars bars);

  /// Call this for each new connection.
  void connect(bool is_replay) { bars_.connect(is_replay); }
  /// Returns whether next_fetch() may have changed.
  bool hear(const MarkPrice& mark) { return bars_.hear(mark); }

  void push(Bar bar, const std::vector<bool>& dormant);
  /// The oldest bar, unless it is worth waiting for something that it lacks.
  std::optional<Bar> pop();
  std::size_t waiting() const { return bars_.waiting(); }
  /// The pair's new settlements before `close`. Its bars will list them again.
  std::vector<FundingRate> announce(int pair, Millis close) { return bars_.announce(pair, close); }

  /// When to call fetch().
  SteadyClock::time_point next_fetch(const VenueClock& venue_clock) const;
  /// Sends one request only, so that a long list of pairs does not keep a deadline waiting. A
  /// failure is thrown only in a replay that waits, where holding the bars costs nothing.
  Task<> fetch(const VenueClock* venue_clock);

  /// Why bars have gone without marks or funding. It is empty again once the venue answers.
  std::string trouble() const;

 private:
  using For = ContractBars::For;

  /// How the venue has been answering one kind of request.
  struct Route {
    For what;
    const char* gives;
    // NOLINTNEXTLINE(readability-redundant-member-init): its constructor is explicit
    Backoff backoff = Backoff();
    SteadyClock::time_point retry_at = SteadyClock::time_point::min();
    SteadyClock::time_point quiet_until = SteadyClock::time_point::min();  ///< As the venue asked.
    std::optional<SteadyClock::time_point> failing_since;
    std::string error;
    bool is_down = false;     ///< The waiting bars have given up on it.
    bool was_missed = false;  ///< A bar has gone without what it gives, because it failed.
  };
  struct Plan {
    ContractBars::Request request;
    SteadyClock::time_point at;
  };

  std::optional<Plan> plan(const VenueClock& venue_clock) const;
  SteadyClock::time_point next_turn(const Route& route) const;
  bool is_worth_waiting_for(const Route& route) const;
  void note_failure(Route& route, const TransportError& error, SteadyClock::time_point sent);

  Venue& venue_;
  const FeedClock& clock_;
  FundingPace& pace_;
  ContractBars bars_;
  std::array<Route, 2> routes_{{{.what = For::marks, .gives = "mark prices"},
                                {.what = For::funding, .gives = "funding rates"}}};
};

}  // namespace lockstep
