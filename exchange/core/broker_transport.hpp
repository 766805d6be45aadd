#pragma once

#include <functional>
#include <optional>
#include <string>

#include "exchange/transport/message.hpp"
#include "strategy/candle.hpp"

namespace lockstep {

/// All that a live broker needs of the world, so that it runs under a simulated clock and network
/// too. No handler is called from inside one of these calls.
class BrokerTransport {
 public:
  struct Outcome {
    std::optional<HttpResponse> reply;
    std::string failure;  ///< Why there is none.
    bool may_have_arrived = true;
    Millis wait = 0;  ///< Before which another try is of no use.
  };

  struct StreamHandlers {
    std::function<void()> opened;
    std::function<void(const std::string&)> received;
    std::function<void(const TransportError&)> lost;
  };

  virtual ~BrokerTransport() = default;

  /// It never jumps, and its origin means nothing.
  virtual Millis now() const = 0;
  virtual void send(HttpRequest request, std::function<void(const Outcome&)> done) = 0;

  /// The account's stream, one connection at a time. Closing it silences its handlers.
  virtual void open_stream(HttpRequest request, StreamHandlers handlers) = 0;
  virtual void write_stream(std::string text) = 0;
  virtual void close_stream() = 0;
};

}  // namespace lockstep
