#pragma once

#include <functional>
#include <span>
#include <stop_token>
#include <string>

#include "daemon/epochs/settings.hpp"

namespace lockstep {

/// How far something has got that goes through the journal's candles, epoch by epoch.
struct Follower {
  std::int64_t epoch = 0;  ///< 0 before it has started.
  Millis next = 0;         ///< It has seen the candles that open before this.
  std::string code_id;     ///< What its states of the strategy fit.

  /// What has changed before the candles from `next` on: the epoch, or the program.
  struct Change {
    const Epoch& epoch;
    const Epoch* before;  ///< Null unless it comes from another epoch.
    bool states_fit;      ///< Those that it has of the strategy.

    bool is_promotion() const { return before != nullptr && epoch.is_promotion; }
  };

  /// Goes on to `end`. `adopt` is called at each change, and `take` with each slice of time. Throws
  /// Cancelled when stopped.
  void follow(std::span<const Epoch> epochs, Millis end, const std::stop_token& stop,
              const std::function<void(const Change&)>& adopt,
              const std::function<void(const Epoch&, Millis from, Millis to)>& take);
};

}  // namespace lockstep
