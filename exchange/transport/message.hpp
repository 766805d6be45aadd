// HTTP messages, free of Beast.
#pragma once

#include <chrono>
#include <stdexcept>
#include <string>
#include <string_view>

#include "exchange/transport/address.hpp"

namespace lockstep {

struct HttpRequest {
  std::string method;
  std::string path;  ///< Decoded, like the query.
  TextMap query;
  TextMap headers;     ///< With names in lower case.
  std::string target;  ///< The path and the query as sent, which is what signatures cover.
  std::string body;
  bool opens_connection = false;  ///< On a server, whether this is the connection's first request.

  static HttpRequest from_target(std::string_view method, std::string_view target);
};

struct HttpResponse {
  unsigned status = 200;
  std::string body;
  TextMap headers;  ///< With names in lower case.
  // These let a simulator imitate faults.
  std::chrono::milliseconds delay{};
  bool hang_up = false;  ///< The connection is closed in place of the reply.

  static HttpResponse json(unsigned status, std::string body) {
    return {status, std::move(body), {{"content-type", "application/json"}}};
  }
};

using ReplyTest = bool (*)(const HttpResponse& reply);

/// How long a refusal asks to be left alone. `header` is its Retry-After, and may be empty.
std::chrono::seconds wait_asked(unsigned status, std::string_view header);
std::chrono::seconds wait_asked(const HttpResponse& reply);

/// A peer could not be reached or understood. The message names the cause; trying again may work.
struct TransportError : std::runtime_error {
  explicit TransportError(const std::string& cause, std::chrono::seconds wait = {})
      : std::runtime_error(cause), retry_after(wait) {}

  std::chrono::seconds retry_after;  ///< How long the peer asked to be left alone.
};

/// No connection could be made, so the peer cannot have acted on the request.
struct NotSent : TransportError {
  using TransportError::TransportError;
};

}  // namespace lockstep
