#include "exchange/transport/http_server.hpp"

#include <map>
#include <sstream>
#include <system_error>

#include <boost/asio/redirect_error.hpp>
#include <boost/asio/use_awaitable.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http.hpp>
#include <boost/beast/websocket/rfc6455.hpp>

#include "base/log.hpp"
#include "base/text.hpp"
#include "exchange/transport/socket.hpp"

namespace lockstep {
namespace {

namespace http = boost::beast::http;
using asio::ip::tcp;
using boost::system::error_code;

/// Shared by the listener and each connection, so its use count tells how many there are.
struct Service {
  HttpHandlers handlers;
  TlsContext tls;
  HttpLimits limits;
  /// The requests that are under way or awaited, oldest first.
  std::map<std::uint64_t, Socket> exchanges;
  std::uint64_t exchanges_begun = 0;
};

/// While an Exchange lives, its connection may be closed to make room for a new one.
class Exchange {
 public:
  Exchange(Service& service, const Socket& socket)
      : service_(service), number_(service.exchanges_begun++) {
    service.exchanges.emplace(number_, socket);
  }
  ~Exchange() { become_stream(); }
  Exchange(const Exchange&) = delete;
  Exchange& operator=(const Exchange&) = delete;

  void become_stream() { service_.exchanges.erase(number_); }

 private:
  Service& service_;
  std::uint64_t number_;
};

/// Closes the oldest connection, so that idle ones cannot lock an operator out.
bool make_room(Service& service) {
  if (service.exchanges.empty()) return false;
  service.exchanges.extract(service.exchanges.begin()).mapped().close();
  return true;
}

HttpRequest translate(const http::request<http::string_body>& message) {
  HttpRequest request = HttpRequest::from_target(message.method_string(), message.target());
  for (const auto& field : message) {
    request.headers[lower_case(field.name_string())] = std::string(field.value());
  }
  request.body = message.body();
  return request;
}

HttpResponse answer(const Service& service, HttpRequest request, bool is_first) {
  request.opens_connection = is_first;
  if (request.method == "HEAD") request.method = "GET";
  try {
    return service.handlers.request(request);
  } catch (const std::exception& error) {
    log_error("cannot answer {}: {}", excerpt(request.path), error.what());
    return HttpResponse::json(500, R"({"error":"internal error; see the log"})");
  }
}

HttpResponse refusal(const error_code& error) {
  if (error == http::error::header_limit) {
    return HttpResponse::json(431, R"({"error":"the header is too large"})");
  }
  if (error == http::error::body_limit) {
    return HttpResponse::json(413, R"({"error":"the body is too large"})");
  }
  return HttpResponse::json(400, R"({"error":"the request is not valid HTTP"})");
}

std::string serialise(HttpResponse response, bool keep_alive, bool header_only) {
  http::response<http::string_body> reply;
  reply.result(response.status);
  for (const auto& [name, value] : response.headers) reply.set(name, value);
  reply.body() = std::move(response.body);
  reply.keep_alive(keep_alive);
  reply.prepare_payload();
  if (header_only) reply.body().clear();
  std::ostringstream bytes;
  bytes << reply;
  return std::move(bytes).str();
}

Task<> converse(std::shared_ptr<Service> service, Socket socket) {
  boost::beast::flat_buffer buffer;
  for (bool keep_alive = true, is_first = true; keep_alive; is_first = false) {
    error_code error;
    http::request_parser<http::string_body> parser;
    parser.header_limit(service->limits.header_bytes);
    parser.body_limit(service->limits.body_bytes);
    socket.arm(service->limits.patience);
    Exchange exchange(*service, socket);
    parser.eager(true);
    while (!error && !parser.is_done())
      co_await http::async_read_some(socket, buffer, parser,
                                     asio::redirect_error(asio::use_awaitable, error));
    if (error && !parser.got_some()) co_return;

    if (!error && service->handlers.websocket &&
        boost::beast::websocket::is_upgrade(parser.get())) {
      socket.disarm();
      exchange.become_stream();
      const HttpRequest upgrade = translate(parser.get());
      const WebSocket websocket = co_await WebSocket::accept(socket, upgrade);
      co_await service->handlers.websocket(upgrade, websocket);
      co_return;
    }

    HttpResponse response =
        error ? refusal(error) : answer(*service, translate(parser.get()), is_first);
    if (response.delay.count() > 0) co_await sleep_until(SteadyClock::now() + response.delay);
    if (response.hang_up) {
      socket.close();
      co_return;
    }
    if (service->handlers.chunked && response.headers.contains("transfer-encoding")) {
      socket.disarm();
      exchange.become_stream();
      const HttpRequest request = translate(parser.get());
      const ChunkedReply reply(socket, response.headers);
      co_await service->handlers.chunked(request, reply);
      co_return;
    }
    keep_alive = !error && parser.get().keep_alive();
    const std::string reply =
        serialise(std::move(response), keep_alive, parser.get().method() == http::verb::head);
    error = co_await socket.write_all(reply);
    if (error) co_return;
  }
}

Task<> serve(std::shared_ptr<Service> service, tcp::socket peer) {
  try {
    const Socket socket =
        co_await Socket::accept(std::move(peer), service->tls, service->limits.patience);
    co_await converse(std::move(service), socket);
  } catch (const TransportError& error) {
    log_debug("a client left: {}", error.what());
  }
}

Task<> listen(std::shared_ptr<Service> service, tcp::acceptor acceptor) {
  for (;;) {
    error_code error;
    tcp::socket peer =
        co_await acceptor.async_accept(asio::redirect_error(asio::use_awaitable, error));
    if (error) {
      // Most likely the descriptors have run out, and trying again at once would only spin.
      log_warning("cannot accept a connection: {}", error.message());
      co_await sleep_until(SteadyClock::now() + std::chrono::seconds(1));
    } else if (service.use_count() <= service->limits.connections || make_room(*service)) {
      spawn(acceptor.get_executor(), serve(service, std::move(peer)));
    }
  }
}

}  // namespace

HttpServer::HttpServer(const Executor& executor, const Address& address, HttpHandlers handlers,
                       TlsContext tls, const HttpLimits& limits) {
  try {
    const auto endpoints =
        tcp::resolver(executor).resolve(address.host, std::to_string(address.port));
    tcp::acceptor acceptor(executor, endpoints.begin()->endpoint());
    address_ = {address.host, acceptor.local_endpoint().port()};
    auto service = std::make_shared<Service>(Service{std::move(handlers), std::move(tls), limits});
    spawn(executor, listen(std::move(service), std::move(acceptor)));
  } catch (const boost::system::system_error& error) {
    throw std::system_error(error.code(), "cannot listen on " + address.text());
  }
}

}  // namespace lockstep
