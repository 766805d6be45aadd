#pragma once

#include "exchange/core/broker_transport.hpp"
#include "exchange/transport/backoff.hpp"

namespace lockstep::gateway {

/// The state of an account's stream through its connections: whether it is up, when it has been
/// silent for too long, and how long to wait before connecting again.
class StreamSession {
 public:
  /// Venues ban those who connect too often, so the waits shorten again only after a connection
  /// has lasted for `stable_after`.
  StreamSession(BrokerTransport& transport, Millis stable_after)
      : transport_(transport), stable_after_(stable_after) {}

  bool may_open() const { return state_ == State::closed && transport_.now() >= due_; }
  /// The connection has missed its deadline, and should be dropped.
  bool is_overdue() const { return state_ != State::closed && transport_.now() >= due_; }
  bool is_up() const { return state_ == State::up; }
  std::optional<Millis> up_since() const {
    return is_up() ? std::optional(up_since_) : std::nullopt;
  }

  /// Connects, with a deadline that is `patience` away.
  void open(HttpRequest request, Millis patience, BrokerTransport::StreamHandlers handlers);
  /// The venue has accepted the connection or the subscription.
  void establish(Millis since);
  void set_deadline(Millis time) { due_ = time; }
  /// Closes the connection. The next may open after a back-off, and no sooner than the venue asked.
  void drop(Millis wait_at_least = 0);

 private:
  enum class State : std::uint8_t { closed, opening, up };

  BrokerTransport& transport_;
  Millis stable_after_;
  State state_ = State::closed;
  Millis due_ = 0;  ///< When to connect while it is closed, and otherwise the deadline.
  Millis up_since_ = 0;
  Backoff backoff_{1};
};

}  // namespace lockstep::gateway
