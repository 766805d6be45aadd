#pragma once

#include <optional>
#include <set>
#include <string>

#include "exchange/transport/websocket.hpp"
#include "strategy/candle.hpp"

namespace lockstep::sim::binance {

/// The simulator's side of one market-stream connection: what it follows, and how far it has got.
class StreamClient {
 public:
  /// Throws a TransportError for a path that is not a stream's.
  StreamClient(const HttpRequest& upgrade, WebSocket socket);

  /// Reads and answers one control message. False for an acknowledgement, which no limit counts.
  Task<bool> serve_message();

  bool follows(std::string_view stream) const { return streams_.contains(stream); }
  void publish(std::string_view stream, const std::string& payload);
  WebSocket& socket() { return socket_; }

  /// Gives nothing until the client's first acknowledgement.
  std::optional<Millis> acknowledged() const { return acknowledged_; }

 private:
  bool answer(const std::string& text);

  WebSocket socket_;
  bool combined_;
  std::set<std::string, std::less<>> streams_;
  std::optional<Millis> acknowledged_;
};

}  // namespace lockstep::sim::binance
