#pragma once

#include <functional>
#include <memory>

#include "exchange/transport/line_stream.hpp"
#include "exchange/transport/websocket.hpp"

namespace lockstep {

struct HttpHandlers {
  /// An exception from this handler becomes a 500.
  std::function<HttpResponse(const HttpRequest&)> request;
  /// Optional. Runs for as long as the websocket is wanted; a TransportError just ends it.
  std::function<Task<>(HttpRequest, WebSocket)> websocket;
  /// Optional. Takes over where `request` has answered with "transfer-encoding: chunked".
  std::function<Task<>(HttpRequest, ChunkedReply)> chunked;
};

struct HttpLimits {
  std::uint32_t header_bytes = 16'384;
  std::size_t body_bytes = 65'536;
  /// A connection beyond this many closes the one whose latest request began, or was awaited, the
  /// longest ago.
  long connections = 256;
  /// How long a client has to send a whole request and take the whole answer.
  SteadyClock::duration patience = std::chrono::seconds(30);
};

/// An HTTP and websocket server, which serves on `executor` until its loop stops.
class HttpServer {
 public:
  /// Listens at once, and throws std::system_error when it cannot. `tls` may be null.
  HttpServer(const Executor& executor, const Address& address, HttpHandlers handlers,
             TlsContext tls = nullptr, const HttpLimits& limits = {});

  /// Where port 0 was asked for, this has the port that the system chose.
  const Address& address() const { return address_; }

 private:
  Address address_;
};

}  // namespace lockstep
