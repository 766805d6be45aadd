#pragma once

#include <string>
#include <utility>
#include <vector>

namespace lockstep::engine {

/// Which of a pair's requests the venue has refused.
struct RetryState {
  bool stop_refused = false;
  bool exit_refused = false;
  bool cancel_refused = false;
  /// How many stops and targets have ended without the daemon asking, with no fill in between.
  int unasked_ends = 0;
  std::string reason;  ///< Why the latest failed. It stays until an order is accepted.

  bool any_refusal() const { return stop_refused || exit_refused || cancel_refused; }
};

/// Remembers refused requests until the next close or account snapshot, so that none is tried again
/// in a loop.
class Refusals {
 public:
  explicit Refusals(int pairs) : pairs_(pairs) {}

  const RetryState& operator[](int pair) const { return pairs_[pair]; }

  void set_reason(int pair, std::string reason) { pairs_[pair].reason = std::move(reason); }
  void set_stop_refused(int pair, bool refused) { pairs_[pair].stop_refused = refused; }
  void set_cancel_refused(int pair, bool refused) { pairs_[pair].cancel_refused = refused; }
  void set_exit_refused(int pair) { pairs_[pair].exit_refused = true; }

  /// Counts a stop or a target that ended unasked. Returns true once there have been too many.
  bool count_unasked_end(int pair) {
    constexpr int most = 4;
    return ++pairs_[pair].unasked_ends > most;
  }
  void on_fill(int pair) { pairs_[pair].unasked_ends = 0; }
  /// The venue has accepted an exit, a stop or a target.
  void on_accepted(int pair) {
    if (!pairs_[pair].any_refusal()) pairs_[pair].reason.clear();
  }
  /// A refused cancellation outlasts the position, because its order still rests.
  void on_position_closed(int pair) {
    pairs_[pair] = {.cancel_refused = pairs_[pair].cancel_refused};
  }

  /// Lets what was refused be tried again. Returns whether there was anything.
  bool allow_retry(int pair) {
    RetryState& state = pairs_[pair];
    const bool any = state.any_refusal();
    state.stop_refused = state.exit_refused = state.cancel_refused = false;
    state.unasked_ends = 0;
    return any;
  }

 private:
  std::vector<RetryState> pairs_;
};

}  // namespace lockstep::engine
