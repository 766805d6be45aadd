#include "exchange/transport/http_client.hpp"

#include <limits>
#include <sstream>
#include <utility>

#include <boost/asio/io_context.hpp>
#include <boost/asio/redirect_error.hpp>
#include <boost/asio/use_awaitable.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http.hpp>
#include <fmt/core.h>

#include "base/gzip.hpp"
#include "base/text.hpp"
#include "exchange/transport/line_stream.hpp"
#include "exchange/transport/socket.hpp"

namespace lockstep {
namespace {

namespace http = boost::beast::http;

constexpr std::size_t largest_reply = std::size_t{32} << 20U;

Task<> fetch_into(HttpClient* client, HttpRequest request, HttpResponse* response) {
  *response = co_await client->send(std::move(request));
}

std::string serialise(const Url& base, const HttpRequest& request) {
  http::request<http::string_body> message;
  message.method_string(request.method);
  message.target(base.path + request.target);
  message.set(http::field::host, base.authority());
  message.set(http::field::user_agent, "lockstep/" LOCKSTEP_VERSION);
  for (const auto& [name, value] : request.headers) message.set(name, value);
  message.body() = request.body;
  message.prepare_payload();
  std::ostringstream bytes;
  bytes << message;
  return std::move(bytes).str();
}

/// Reads and parses the next part of a reply. Every read goes through this, so that Beast's reader
/// is compiled once.
Task<boost::system::error_code> read_part(Socket* socket, boost::beast::flat_buffer* buffer,
                                          http::basic_parser<false>* parser) {
  boost::system::error_code error;
  co_await http::async_read_some(*socket, *buffer, *parser,
                                 asio::redirect_error(asio::use_awaitable, error));
  co_return error;
}

HttpResponse response_of(http::response<http::string_body> reply) {
  HttpResponse response{reply.result_int(), std::move(reply.body())};
  for (const auto& field : reply) {
    response.headers[lower_case(field.name_string())] = std::string(field.value());
  }
  return response;
}

void unpack(HttpResponse& response, const Url& base) {
  const auto encoding = response.headers.find("content-encoding");
  if (encoding == response.headers.end() || lower_case(encoding->second) != "gzip") return;
  auto body = gunzip(response.body, largest_reply);
  if (!body) throw TransportError(base.address.text() + " sent gzip that is damaged or too large");
  response.body = std::move(*body);
}

}  // namespace

HttpClient::HttpClient(Url base, TlsContext tls, SteadyClock::duration timeout)
    : base_(std::move(base)), tls_(std::move(tls)), timeout_(timeout) {
  if (base_.tls && !tls_) tls_ = client_tls();
}

std::shared_ptr<Socket> HttpClient::take_idle() {
  while (!idle_.empty()) {
    const auto [socket, since] = std::move(idle_.back());
    idle_.pop_back();
    if (SteadyClock::now() - since < longest_idle && !socket->is_spoiled()) return socket;
  }
  return nullptr;
}

bool HttpClient::asks_for_quiet(const HttpResponse& reply) const {
  return quiet_until_ && (reply.status == 418 ||
                          (reply.status == 429 && (is_exempt_ == nullptr || !is_exempt_(reply))));
}

Task<HttpResponse> HttpClient::get(std::string target) {
  return send({.method = "GET", .target = std::move(target)});
}

Task<HttpResponse> HttpClient::send(HttpRequest request) {
  if (quiet_until_ && SteadyClock::now() < *quiet_until_) {
    throw NotSent(base_.address.text() + " has asked for a pause in requests",
                  std::chrono::ceil<std::chrono::seconds>(*quiet_until_ - SteadyClock::now()));
  }
  const std::string message = serialise(base_, request);
  for (;;) {
    std::shared_ptr<Socket> socket = take_idle();
    const bool reused = socket != nullptr;
    if (!reused && throttle_) co_await sleep_until(throttle_->take_turn());
    try {
      if (!reused) {
        Socket connected = co_await Socket::connect(base_, tls_, timeout_);
        socket = std::make_shared<Socket>(std::move(connected));
      }
    } catch (const TransportError& error) {
      throw NotSent(error.what());
    }

    boost::beast::flat_buffer buffer;
    http::response_parser<http::string_body> parser;
    parser.body_limit(largest_reply);
    parser.eager(true);
    socket->arm(timeout_);
    boost::system::error_code error = co_await socket->write_all(message);
    while (!error && !parser.is_done()) error = co_await read_part(socket.get(), &buffer, &parser);
    socket->disarm();
    // Servers close idle connections without notice, and a GET is safe to repeat.
    if (error && reused) {
      idle_.clear();
      if (request.method == "GET") continue;
    }
    if (error) {
      throw TransportError(fmt::format("{} {} at {} failed: {}", request.method,
                                       split(request.target, '?').front(), base_.address.text(),
                                       socket->explain(error)));
    }

    auto reply = parser.release();
    if (reply.keep_alive()) idle_.emplace_back(socket, SteadyClock::now());
    HttpResponse response = response_of(std::move(reply));
    if (asks_for_quiet(response)) {
      *quiet_until_ = std::max(*quiet_until_, SteadyClock::now() + wait_asked(response));
    }
    unpack(response, base_);
    co_return response;
  }
}

HttpResponse fetch(const Url& base, const std::string& target, const TlsContext& tls) {
  return fetch(base, HttpRequest::from_target("GET", target), tls);
}

HttpResponse fetch(const Url& base, const HttpRequest& request, const TlsContext& tls) {
  asio::io_context loop(1);
  HttpClient client(base, tls);
  HttpResponse response;
  spawn(loop.get_executor(), fetch_into(&client, request, &response));
  loop.run();
  return response;
}

// LineStream is defined in this file because it shares the reader of replies with HttpClient.
struct LineStream::Connection {
  Socket socket;
  SteadyClock::duration silence;
  boost::beast::flat_buffer buffer;
  http::response_parser<http::string_body> parser;
};

Task<LineStream> LineStream::open(Url url, HttpRequest request, TlsContext tls,
                                  SteadyClock::duration silence) {
  const Socket socket = co_await Socket::connect(url, tls, silence);
  const auto connection = std::make_shared<Connection>(socket, silence);
  connection->parser.body_limit(std::numeric_limits<std::uint64_t>::max());
  const std::string message = serialise(url, request);
  connection->socket.arm(silence);
  boost::system::error_code error = co_await connection->socket.write_all(message);
  while (!error && !connection->parser.is_header_done())
    error = co_await read_part(&connection->socket, &connection->buffer, &connection->parser);
  connection->socket.disarm();
  if (error) {
    throw TransportError(fmt::format("the stream at {} did not open: {}", url.address.text(),
                                     socket.explain(error)));
  }
  const auto& reply = connection->parser.get();
  if (reply.result_int() != 200) {
    throw TransportError(fmt::format("the stream at {} was refused with status {}",
                                     url.address.text(), reply.result_int()),
                         wait_asked(reply.result_int(), reply[http::field::retry_after]));
  }
  co_return LineStream(connection);
}

Task<std::string> LineStream::read() {
  const std::shared_ptr<Connection> connection = connection_;
  // The parser appends to it, and lines are taken from its front.
  std::string& text = connection->parser.get().body();
  for (;;) {
    const std::size_t end = text.find('\n');
    if (std::min(end, text.size()) > longest_line) throw TransportError("a line is too long");
    if (end != std::string::npos) {
      std::string line(trim(std::string_view(text).substr(0, end)));
      text.erase(0, end + 1);
      if (!line.empty()) co_return line;
      continue;
    }
    if (connection->parser.is_done()) throw TransportError("the venue ended it");
    connection->socket.arm(connection->silence);
    const boost::system::error_code error =
        co_await read_part(&connection->socket, &connection->buffer, &connection->parser);
    connection->socket.disarm();
    if (error) throw TransportError(connection->socket.explain(error));
  }
}

void LineStream::cut() { connection_->socket.close(); }

}  // namespace lockstep
