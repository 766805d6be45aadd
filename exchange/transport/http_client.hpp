#pragma once

#include <memory>
#include <string>

#include "exchange/transport/address.hpp"
#include "exchange/transport/async.hpp"
#include "exchange/transport/message.hpp"
#include "exchange/transport/tls.hpp"

namespace lockstep {

class Socket;

/// Talks to one host over a connection that it keeps alive, one request at a time.
class HttpClient {
 public:
  HttpClient(Url base, TlsContext tls, SteadyClock::duration timeout = std::chrono::seconds(10));

  /// Returns a reply of any status. Throws a TransportError when there is none.
  Task<HttpResponse> get(std::string target);

  const Url& base() const { return base_; }

 private:
  Url base_;
  TlsContext tls_;
  SteadyClock::duration timeout_;
  std::shared_ptr<Socket> idle_;
};

/// One GET on a loop of its own, for callers that have none.
HttpResponse fetch(const Url& base, const std::string& target, const TlsContext& tls = nullptr);

}  // namespace lockstep
