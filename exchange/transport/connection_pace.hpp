#pragma once

#include <algorithm>
#include <chrono>

namespace lockstep {

/// A connection that has been idle for this long is not used again, because routers forget a quiet
/// one and tell neither end.
inline constexpr std::chrono::seconds longest_idle{25};

/// Spaces out the new connections of all who share it.
struct ConnectionPace {
  using Clock = std::chrono::steady_clock;

  Clock::duration gap{};
  Clock::time_point next;

  /// When the caller may connect.
  Clock::time_point take_turn() {
    const Clock::time_point turn =
        gap == Clock::duration() ? Clock::now() : std::max(Clock::now(), next);
    next = turn + gap;
    return turn;
  }
};

}  // namespace lockstep
