#pragma once

#include <functional>
#include <memory>

#include "exchange/transport/line_stream.hpp"
#include "exchange/transport/websocket.hpp"

namespace lockstep {

struct HttpHandlers {
  /// An exception from it becomes a 500.
  std::function<HttpResponse(const HttpRequest&)> request;
  /// Optional. Runs for as long as the websocket is wanted; a TransportError just ends it.
  std::function<Task<>(HttpRequest, WebSocket)> websocket;
  /// Optional. Takes over where `request` has answered with "transfer-encoding: chunked".
  std::function<Task<>(HttpRequest, ChunkedReply)> chunked;
};

/// Serves on `executor` until its loop stops. Sizes, idle time and connections are bounded.
class HttpServer {
 public:
  /// Listens at once, and throws std::system_error when it cannot. `tls` may be null.
  HttpServer(const Executor& executor, const Address& address, HttpHandlers handlers,
             TlsContext tls = nullptr);

  /// With the port that the system chose, where it was asked to.
  const Address& address() const { return address_; }

 private:
  Address address_;
};

}  // namespace lockstep
