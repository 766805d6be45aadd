#include "exchange/transport/http_client.hpp"

#include <utility>

#include <boost/asio/io_context.hpp>
#include <boost/asio/redirect_error.hpp>
#include <boost/asio/use_awaitable.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http.hpp>
#include <fmt/core.h>

#include "base/text.hpp"
#include "exchange/transport/socket.hpp"

namespace lockstep {
namespace {

namespace http = boost::beast::http;

constexpr std::size_t largest_reply = std::size_t{32} << 20U;

Task<> fetch_into(HttpClient* client, std::string target, HttpResponse* response) {
  *response = co_await client->get(std::move(target));
}

}  // namespace

HttpClient::HttpClient(Url base, TlsContext tls, SteadyClock::duration timeout)
    : base_(std::move(base)), tls_(std::move(tls)), timeout_(timeout) {
  if (base_.tls && !tls_) tls_ = client_tls();
}

Task<HttpResponse> HttpClient::get(std::string target) {
  http::request<http::empty_body> request(http::verb::get, base_.path + target, 11);
  request.set(http::field::host, base_.authority());
  request.set(http::field::user_agent, "lockstep/" LOCKSTEP_VERSION);

  for (;;) {
    std::shared_ptr<Socket> socket = std::exchange(idle_, nullptr);
    const bool reused = socket != nullptr;
    if (!reused) {
      Socket connected = co_await Socket::connect(base_, tls_, timeout_);
      socket = std::make_shared<Socket>(std::move(connected));
    }

    boost::system::error_code error;
    auto token = asio::redirect_error(asio::use_awaitable, error);
    boost::beast::flat_buffer buffer;
    http::response_parser<http::string_body> parser;
    parser.body_limit(largest_reply);
    socket->arm(timeout_);
    co_await http::async_write(*socket, request, token);
    if (!error) co_await http::async_read(*socket, buffer, parser, token);
    socket->disarm();
    // Servers close idle connections without notice, and a GET is safe to repeat.
    if (error && reused) continue;
    if (error) {
      throw TransportError(fmt::format("GET {} from {} failed: {}", split(target, '?').front(),
                                       base_.address.text(), socket->explain(error)));
    }

    auto reply = parser.release();
    if (reply.keep_alive()) idle_ = socket;
    HttpResponse response{reply.result_int(), std::move(reply.body())};
    for (const auto& field : reply) {
      response.headers[lower_case(field.name_string())] = std::string(field.value());
    }
    co_return response;
  }
}

HttpResponse fetch(const Url& base, const std::string& target, const TlsContext& tls) {
  asio::io_context loop(1);
  HttpClient client(base, tls);
  HttpResponse response;
  spawn(loop.get_executor(), fetch_into(&client, target, &response));
  loop.run();
  return response;
}

}  // namespace lockstep
