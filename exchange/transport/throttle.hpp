#pragma once

#include <algorithm>
#include <chrono>

namespace lockstep {

/// A connection that has been idle for this long is not used again, because routers forget a quiet
/// one and tell neither end.
inline constexpr std::chrono::seconds longest_idle{25};

/// Keeps a gap between the new connections, or the requests, of all who share it.
struct Throttle {
  using Clock = std::chrono::steady_clock;

  Clock::duration gap{};
  Clock::time_point next;

  /// Books the next free turn, and returns when that is.
  Clock::time_point take_turn() {
    const Clock::time_point turn =
        gap == Clock::duration() ? Clock::now() : std::max(Clock::now(), next);
    next = turn + gap;
    return turn;
  }
};

}  // namespace lockstep
