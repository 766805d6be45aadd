#pragma once

#include <algorithm>
#include <chrono>

#include "exchange/transport/async.hpp"

namespace lockstep {

/// Keeps the requests for funding rates to 300 in any five minutes. Binance allows an address 500,
/// and a request is for one pair.
class FundingPace {
 public:
  /// This many may go at once, and after them one in each `gap`.
  static constexpr int burst = 150;
  static constexpr std::chrono::milliseconds gap{2000};

  SteadyClock::time_point next_turn() const { return next_turn_; }

  /// Books the next free turn, and returns when that is.
  SteadyClock::time_point take_turn(SteadyClock::time_point now) {
    const SteadyClock::time_point turn = std::max(now, next_turn_);
    next_turn_ = std::max(next_turn_, now - (burst - 1) * gap) + gap;
    return turn;
  }

 private:
  SteadyClock::time_point next_turn_ = SteadyClock::time_point::min();
};

}  // namespace lockstep
