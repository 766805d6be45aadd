#include <atomic>

#include <boost/asio/ssl/context.hpp>

#include "exchange/transport/backoff.hpp"
#include "exchange/transport/http_client.hpp"
#include "support/catch.hpp"
#include "support/servers/network.hpp"

namespace lockstep::test {
namespace {

using std::chrono::milliseconds;

HttpResponse echo_query(const HttpRequest& request) { return {.body = request.query.at("say")}; }

Task<> echo_messages(HttpRequest upgrade, WebSocket socket) {
  if (upgrade.path == "/pinging") socket.keep_pinging(milliseconds(100));
  if (upgrade.path == "/deaf") co_await sleep_until(SteadyClock::now() + std::chrono::hours(1));
  for (;;) {
    const std::string text = co_await socket.read();
    socket.send(text == "big" ? std::string(WebSocket::largest_message + 1, 'x') : text);
  }
}

Task<> send_later(WebSocket socket) {
  co_await sleep_until(SteadyClock::now() + milliseconds(1000));
  socket.send("still here");
}

HttpHandlers echo() { return {echo_query, echo_messages}; }

int remember_name(SSL* session, int* /*alert*/, void* seen) {
  const char* name = SSL_get_servername(session, TLSEXT_NAMETYPE_host_name);
  *static_cast<std::atomic<bool>*>(seen) = name != nullptr && std::string_view(name) == "localhost";
  return SSL_TLSEXT_ERR_OK;
}

}  // namespace

TEST_CASE("addresses and URLs are parsed strictly") {
  CHECK(Address::parse("[::1]:80").host == "::1");
  CHECK(Address::parse("[::1]:80").is_loopback());
  CHECK_FALSE(Address::parse("0.0.0.0:80").is_loopback());
  const Url url = Url::parse("wss://venue.example/base/", "ws");
  CHECK((url.tls && url.address.port == 443 && url.path == "/base"));
  CHECK(url.authority() == "venue.example");
  CHECK(Url::parse("http://[::1]:9", "http").authority() == "[::1]:9");
  CHECK(Address::parse("10.0.0.5.bots.example:80").host == "10.0.0.5.bots.example");
  CHECK(Url::parse("https://10.0.0.5.bots.example/a", "http").authority() ==
        "10.0.0.5.bots.example");
  for (const char* text : {"8080", "host", ":80", "host:65536", "a b:1", "::1:80"}) {
    CHECK_THROWS_WITH(Address::parse(text), has("HOST:PORT"));
  }
  for (const char* text :
       {"host", "ws://host", "http://", "http://u:p@h", "http://h/\r\nX: y", "http://h:65536",
        "http://h:", "http://h?a", "http://h#a", "http:h", "httpss://h"}) {
    CHECK_THROWS_WITH(Url::parse(text, "http"), has("not a usable URL"));
  }
}

TEST_CASE("percent-encoding keeps the bytes that signatures cover") {
  CHECK(percent_encode("aZ09-_.~ +/=:@%\xFF") == "aZ09-_.~%20%2B%2F%3D%3A%40%25%FF");
  CHECK(parse_query(R"(a=1+%2b&&b&c=100%&d=["A"])") ==
        TextMap{{"a", "1++"}, {"b", ""}, {"c", "100%"}, {"d", R"(["A"])"}});
}

TEST_CASE("text passes through a query unchanged, and a failing handler gives a 500") {
  const Background<HttpServer> server(any_port(), echo());
  const Url url{.address = server->address()};
  const std::string text = "a&b=c %41\r\n\xEF\xBC\x91";
  CHECK(fetch(url, "/?say=" + percent_encode(text)).body == text);
  CHECK(fetch(url, "/").status == 500);
}

TEST_CASE("TLS sends the host's name, and refuses a wrong name or an unknown authority") {
  const Scratch scratch;
  const Certificate right = make_certificate(scratch, "DNS:localhost");
  const Certificate other = make_certificate(scratch, "DNS:other.example");
  std::atomic<bool> saw_name = false;
  const TlsContext tls = server_tls(right.file, right.key);
  SSL_CTX_set_tlsext_servername_callback(tls->native_handle(), remember_name);
  SSL_CTX_set_tlsext_servername_arg(tls->native_handle(), &saw_name);
  const Background<HttpServer> server(any_port(), echo(), tls);
  const Background<HttpServer> impostor(any_port(), echo(), server_tls(other.file, other.key));
  const Url by_name{true, {"localhost", server->address().port}};

  CHECK(fetch(by_name, "/?say=hello", client_tls(right.file)).body == "hello");
  CHECK(saw_name);
  CHECK_THROWS_WITH(fetch(by_name, "/", client_tls()), has("refused: self-signed certificate"));
  CHECK_THROWS_WITH(fetch({true, server->address()}, "/", client_tls(right.file)),
                    has("IP address mismatch"));
  CHECK_THROWS_WITH(
      fetch({true, {"localhost", impostor->address().port}}, "/", client_tls(other.file)),
      has("hostname mismatch"));
}

TEST_CASE("a failed connection names its cause") {
  Address closed;
  {
    const Background<HttpServer> plain(any_port(), HttpHandlers{.request = [](const auto&) {
                                         return HttpResponse{.status = 451};
                                       }});
    closed = plain->address();
    CHECK_THROWS_WITH(fetch({true, closed}, "/"), has("TLS with " + closed.text() + " failed"));
    CHECK_THROWS_WITH(Driver().await(WebSocket::connect({false, closed}, "/", nullptr)),
                      has("refused the websocket with HTTP 451"));
  }
  CHECK_THROWS_WITH(fetch({false, closed}, "/"),
                    has("cannot connect to " + closed.text() + ": Connection refused"));

  EventLoop never_run;
  const HttpServer mute(never_run.executor(), any_port(), echo());
  Driver driver;
  HttpClient client({false, mute.address()}, nullptr, milliseconds(50));
  CHECK_THROWS_WITH(driver.await(client.get("/")), has("no answer in time"));
}

TEST_CASE("a refused websocket passes on how long to wait") {
  const auto refuse = [](const HttpRequest&) {
    return HttpResponse{429, "", {{"retry-after", "17"}}};
  };
  const Background<HttpServer> server(any_port(), HttpHandlers{refuse});
  std::chrono::seconds wait{};
  try {
    Driver().await(WebSocket::connect({false, server->address()}, "/", nullptr));
  } catch (const TransportError& error) {
    wait = error.retry_after;
  }
  CHECK(wait.count() == 17);
}

TEST_CASE("a kept connection that the server has dropped is replaced unnoticed") {
  std::optional<Background<HttpServer>> server(std::in_place, any_port(), echo());
  const Address address = (*server)->address();
  Driver driver;
  HttpClient client({false, address}, nullptr);
  CHECK(driver.await(client.get("/?say=1")).body == "1");
  server.emplace(address, echo());
  CHECK(driver.await(client.get("/?say=2")).body == "2");
}

TEST_CASE("a websocket ends with its cause") {
  const Background<HttpServer> server(any_port(), echo());
  const Url url{.address = server->address()};
  Driver driver;

  SECTION("an oversized frame") {
    WebSocket socket = driver.await(WebSocket::connect(url, "/", nullptr));
    socket.send("small");
    socket.send("big");
    CHECK(driver.await(socket.read()) == "small");
    CHECK_THROWS_WITH(driver.await(socket.read()), has("oversized frame"));
  }
  SECTION("a peer that answers nothing") {
    WebSocket socket = driver.await(WebSocket::connect(url, "/deaf", nullptr, milliseconds(50)));
    CHECK_THROWS_WITH(driver.await(socket.read()), has("no answer in time"));
  }
  SECTION("pings left unanswered") {
    WebSocket socket = driver.await(WebSocket::connect(url, "/pinging", nullptr));
    driver.finish(sleep_until(SteadyClock::now() + milliseconds(1500)));
    CHECK_THROWS_AS(driver.await(socket.read()), TransportError);
  }
}

TEST_CASE("a reading websocket answers pings, and so stays connected") {
  const Background<HttpServer> server(any_port(), echo());
  Driver driver;
  WebSocket socket =
      driver.await(WebSocket::connect({false, server->address()}, "/pinging", nullptr));
  driver.start(send_later(socket));
  CHECK(driver.await(socket.read()) == "still here");
}

TEST_CASE("back-off doubles up to its limit, and starts again after a success") {
  Backoff backoff(1);
  for (const int full : {100, 200, 400, 800, 1600, 3200, 6400, 12'800, 25'600, 30'000, 30'000}) {
    const auto wait = backoff.next().count();
    CHECK((wait <= full && wait >= full * 3 / 4));
  }
  backoff.reset();
  CHECK(backoff.next().count() <= 100);
}

}  // namespace lockstep::test
