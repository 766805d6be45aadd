#pragma once

#include <algorithm>
#include <utility>

#include "exchange/gateway/request_queue.hpp"

namespace lockstep::gateway {

/// Decides when a broker next compares the venue's balances and open orders with its own. Each such
/// round ends in an AccountSnapshot, at which the engine also retries what was refused.
class ReconcileSchedule {
 public:
  ReconcileSchedule(const BrokerTransport& transport, const AccountConfig& account)
      : transport_(transport), interval_(account.reconcile_every), lag_(lag_of(account)) {}

  bool is_due() const { return transport_.now() >= due_; }
  /// Whether a round has finished that began after the latest gap in the news.
  bool is_caught_up() const { return gaps_covered_ == gaps_; }

  void begin_round() {
    gaps_at_begin_ = gaps_;
    due_ = transport_.now() + interval_;
  }

  /// `is_at_rest` says that nothing was unsettled, and that the account's stream is up.
  void finish_round(bool is_at_rest) {
    gaps_covered_ = gaps_at_begin_;
    if (!is_at_rest) {
      bring_forward();
    } else if (transport_.now() - refused_at_ > interval_) {
      follow_up_ = lag_;
    }
  }

  /// News of the account may have been missed, so a round is due at once.
  void note_gap() {
    ++gaps_;
    due_ = 0;
  }

  /// Asks for an early round. The wait for one doubles each time, until a round finds all at rest.
  void bring_forward() {
    const Millis due = transport_.now() + follow_up_;
    if (due >= due_) return;
    due_ = due;
    follow_up_ = std::min(2 * follow_up_, interval_);
  }

  void note_refusal() {
    refused_at_ = transport_.now();
    bring_forward();
  }

  /// Each new try at an exit takes the stop away for a moment and uses up the order limit, so the
  /// tries slow down while exits keep expiring.
  void note_expired_exit() {
    constexpr Millis shortest = 500;
    constexpr Millis longest = 4 * millis_per_second;
    const Millis now = transport_.now();
    const bool is_new = now - std::exchange(exit_expired_at_, now) > 4 * longest;
    exit_wait_ = is_new ? shortest : std::clamp(2 * exit_wait_, shortest, longest);
    due_ = std::min(due_, now + exit_wait_);
  }

 private:
  const BrokerTransport& transport_;
  Millis interval_;
  Millis lag_;
  Millis due_ = 0;
  Millis follow_up_ = lag_;  ///< The wait for the next round that is brought forward.
  Millis refused_at_ = 0;
  std::int64_t gaps_ = 0;
  std::int64_t gaps_at_begin_ = 0;
  std::int64_t gaps_covered_ = -1;
  Millis exit_expired_at_ = 0;
  Millis exit_wait_ = 0;
};

}  // namespace lockstep::gateway
