#pragma once

#include <memory>
#include <string>
#include <vector>

#include "exchange/transport/address.hpp"
#include "exchange/transport/async.hpp"
#include "exchange/transport/message.hpp"
#include "exchange/transport/tls.hpp"

namespace lockstep {

class Socket;

/// Talks to one host over connections that it keeps alive, one for each request under way.
class HttpClient {
 public:
  HttpClient(Url base, TlsContext tls, SteadyClock::duration timeout = std::chrono::seconds(10));

  /// Returns a reply of any status. Throws a TransportError when there is none.
  Task<HttpResponse> get(std::string target);
  /// The same for any method, of which only a GET is ever repeated. It sends the request's target,
  /// headers and body. The error is a NotSent when no connection could be made.
  Task<HttpResponse> send(HttpRequest request);

  const Url& base() const { return base_; }

 private:
  std::shared_ptr<Socket> take_idle();

  Url base_;
  TlsContext tls_;
  SteadyClock::duration timeout_;
  std::vector<std::shared_ptr<Socket>> idle_;
};

/// One request on a loop of its own, for callers that have none.
HttpResponse fetch(const Url& base, const HttpRequest& request, const TlsContext& tls = nullptr);
HttpResponse fetch(const Url& base, const std::string& target, const TlsContext& tls = nullptr);

}  // namespace lockstep
