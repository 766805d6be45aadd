#pragma once

#include <functional>
#include <optional>
#include <string>

#include "exchange/transport/message.hpp"
#include "strategy/candle.hpp"

namespace lockstep {

/// A live broker's clock and network, behind an interface so that tests can simulate both. No
/// handler is called from inside one of these calls.
class BrokerTransport {
 public:
  struct Outcome {
    std::optional<HttpResponse> reply;
    std::string failure;  ///< Why no reply came.
    bool may_have_arrived = true;
    Millis wait = 0;  ///< Another try is of no use until this long has passed.
  };

  struct StreamHandlers {
    std::function<void()> opened;
    std::function<void(const std::string&)> received;
    std::function<void(const TransportError&)> lost;
  };

  virtual ~BrokerTransport() = default;

  /// The time never jumps, and its origin means nothing.
  virtual Millis now() const = 0;
  virtual void send(HttpRequest request, std::function<void(const Outcome&)> done) = 0;

  /// Opens the account's stream, of which there is one connection at a time. Closing the stream
  /// silences its handlers.
  virtual void open_stream(HttpRequest request, StreamHandlers handlers) = 0;
  virtual void write_stream(std::string text) = 0;
  virtual void close_stream() = 0;
};

}  // namespace lockstep
