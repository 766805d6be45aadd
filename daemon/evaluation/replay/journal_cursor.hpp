#pragma once

#include <functional>
#include <span>
#include <stop_token>
#include <string>

#include "daemon/epochs/settings.hpp"

namespace lockstep {

/// How far a replay of the journal's candles has got. It advances epoch by epoch.
struct JournalCursor {
  std::int64_t epoch = 0;  ///< This is 0 before the replay has started.
  Millis next = 0;         ///< The candles that open before this have been replayed.
  std::string code_id;     ///< The code that the replay's strategy states fit.

  /// What has changed before the candles from `next` on: the epoch, or the program.
  struct Change {
    const Epoch& epoch;
    const Epoch* before;  ///< This is null unless the epoch has changed.
    bool states_fit;      ///< The replay's saved strategy states can go on.

    bool is_promotion() const { return before != nullptr && epoch.is_promotion; }
  };

  /// Goes on to `end`. `adopt` is called at each change, and `take` with each slice of time. Throws
  /// Cancelled when stopped.
  void follow(std::span<const Epoch> epochs, Millis end, const std::stop_token& stop,
              const std::function<void(const Change&)>& adopt,
              const std::function<void(const Epoch&, Millis from, Millis to)>& take);
};

}  // namespace lockstep
