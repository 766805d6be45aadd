#pragma once

#include <functional>
#include <string>

#include "exchange/venues/binance/account_protocol.hpp"
#include "exchange/venues/binance/signed_rest.hpp"

namespace lockstep::binance {

/// Keeps a subscription to the account's events. The venue replays none that were missed.
class UserStream {
 public:
  struct Listener {
    std::function<void(const OrderReport&)> order;
    /// Something may have changed unseen.
    std::function<void()> reconcile;
    std::function<void()> after_event;
  };

  UserStream(Wire& wire, SignedRest& rest, Listener listener);

  /// Connects when that is due.
  void pump();
  /// Gives this connection up for a new one.
  void replace(const std::string& cause, Millis wait_at_least = 0);

  std::optional<Millis> subscribed_since() const {
    return is_subscribed() ? std::optional(subscribed_at_) : std::nullopt;
  }
  bool is_subscribed() const { return state_ == State::subscribed; }
  /// Why the latest connection ended.
  const std::string& trouble() const { return trouble_; }

 private:
  enum class State : std::uint8_t { closed, opening, subscribed };

  void subscribe();
  void receive(const std::string& text);
  void handle(const RequestAnswered& answer);

  Wire& wire_;
  SignedRest& rest_;
  Listener listener_;
  State state_ = State::closed;
  Millis due_ = 0;  ///< Of the next attempt, or the end of this one.
  Millis subscribed_at_ = 0;
  Backoff backoff_{1};
  std::string trouble_;
};

}  // namespace lockstep::binance
