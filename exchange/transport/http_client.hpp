#pragma once

#include <memory>
#include <string>
#include <vector>

#include "exchange/transport/address.hpp"
#include "exchange/transport/async.hpp"
#include "exchange/transport/message.hpp"
#include "exchange/transport/throttle.hpp"
#include "exchange/transport/tls.hpp"

namespace lockstep {

class Socket;

/// Talks to one host over connections that it keeps alive, one for each request under way.
class HttpClient {
 public:
  HttpClient(Url base, TlsContext tls, SteadyClock::duration timeout = std::chrono::seconds(10));

  /// Returns a reply of any status, unpacked if it came as gzip. Throws a TransportError when there
  /// is none.
  Task<HttpResponse> get(std::string target);
  /// Works as get() does, for any method, of which only a GET is ever repeated. It sends the
  /// request's target, headers and body. The error is a NotSent when no connection could be made.
  Task<HttpResponse> send(HttpRequest request);

  /// After a 429 or a 418, no client that shares `until` sends anything for as long as was asked.
  /// A 429 that `is_exempt` accepts is left to the caller.
  void share_quiet_time(std::shared_ptr<SteadyClock::time_point> until,
                        ReplyTest is_exempt = nullptr) {
    quiet_until_ = std::move(until);
    is_exempt_ = is_exempt;
  }

  void share_throttle(std::shared_ptr<Throttle> throttle) { throttle_ = std::move(throttle); }

  const Url& base() const { return base_; }

 private:
  std::shared_ptr<Socket> take_idle();
  bool asks_for_quiet(const HttpResponse& reply) const;

  Url base_;
  TlsContext tls_;
  SteadyClock::duration timeout_;
  /// Each idle connection, with the time since which it has been so.
  std::vector<std::pair<std::shared_ptr<Socket>, SteadyClock::time_point>> idle_;
  std::shared_ptr<SteadyClock::time_point> quiet_until_;
  ReplyTest is_exempt_ = nullptr;
  std::shared_ptr<Throttle> throttle_;
};

/// One request on a loop of its own, for callers that have none.
HttpResponse fetch(const Url& base, const HttpRequest& request, const TlsContext& tls = nullptr);
HttpResponse fetch(const Url& base, const std::string& target, const TlsContext& tls = nullptr);

}  // namespace lockstep
