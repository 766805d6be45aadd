#pragma once

#include <functional>
#include <optional>

#include "exchange/core/wire.hpp"
#include "exchange/transport/backoff.hpp"
#include "exchange/venues/oanda/transactions.hpp"

namespace lockstep::oanda {

/// Keeps the stream of transactions open, only to hear that the log has grown.
class TransactionStream {
 public:
  /// `ring` is given the latest id, or 0 when some may have been missed.
  TransactionStream(Wire& wire, std::function<void(TransactionId)> ring)
      : wire_(wire), ring_(std::move(ring)) {}

  /// Opens it when that is due, and replaces one that has gone silent.
  void pump(const std::function<HttpRequest()>& request);
  bool is_open() const { return state_ == State::open; }

 private:
  enum class State : std::uint8_t { closed, opening, open };

  void receive(const std::string& text);
  void replace(Millis wait_at_least = 0);

  Wire& wire_;
  std::function<void(TransactionId)> ring_;
  State state_ = State::closed;
  Millis due_ = 0;
  Millis opened_at_ = 0;
  Backoff backoff_{1};
  MalformedFrames malformed_;
};

}  // namespace lockstep::oanda
