#include <list>

#include <boost/asio/ip/tcp.hpp>

#include "exchange/transport/http_client.hpp"
#include "support/catch.hpp"
#include "support/servers/network.hpp"

namespace lockstep::test {
namespace {

HttpHandlers always_fine() {
  return {.request = [](const HttpRequest&) { return HttpResponse{.body = "fine"}; }};
}

class RawClient {
 public:
  RawClient(const Address& server, const std::string& text)
      : stream_(server.host, std::to_string(server.port)) {
    stream_ << text << std::flush;
  }

  /// All that comes until the server hangs up.
  std::string rest() { return {std::istreambuf_iterator<char>(stream_), {}}; }

 private:
  asio::ip::tcp::iostream stream_;
};

}  // namespace

TEST_CASE("a header or a body over its limit is refused") {
  const Background<HttpServer> server(any_port(), always_fine(), nullptr,
                                      HttpLimits{.header_bytes = 200, .body_bytes = 10});
  const auto answer = [&](const std::string& more) {
    return RawClient(server->address(), "POST / HTTP/1.1\r\nConnection: close\r\n" + more).rest();
  };
  CHECK_THAT(answer("Content-Length: 10\r\n\r\n0123456789"), has("fine"));
  CHECK_THAT(answer("Content-Length: 11\r\n\r\n"), has("HTTP/1.1 4") && !has("fine"));
  CHECK_THAT(answer("Transfer-Encoding: chunked\r\n\r\nb\r\n"), has("HTTP/1.1 4") && !has("fine"));
  CHECK_THAT(answer("Long: " + std::string(250, 'x') + "\r\n\r\n"),
             has("HTTP/1.1 4") && !has("fine"));
}

TEST_CASE("a client that is silent, or never finishes its request, is dropped") {
  const Background<HttpServer> server(any_port(), always_fine(), nullptr,
                                      HttpLimits{.patience = std::chrono::milliseconds(100)});
  CHECK(RawClient(server->address(), "").rest().empty());
  CHECK_THAT(RawClient(server->address(), "GET / HTTP/1.1\r\nHost: ").rest(), !has("fine"));
}

TEST_CASE("idle connections beyond the limit give way to a new client") {
  const Background<HttpServer> server(
      any_port(), always_fine(), nullptr,
      HttpLimits{.connections = 4, .patience = std::chrono::hours(1)});
  std::list<RawClient> idle;
  for (int client = 0; client < 20; ++client) idle.emplace_back(server->address(), "");
  CHECK(fetch(Url{.address = server->address()}, "/").body == "fine");
  CHECK(idle.front().rest().empty());
}

}  // namespace lockstep::test
