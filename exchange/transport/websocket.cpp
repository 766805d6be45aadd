#include "exchange/transport/websocket.hpp"

#include <deque>

#include <boost/asio/post.hpp>
#include <boost/asio/redirect_error.hpp>
#include <boost/asio/use_awaitable.hpp>
#include <boost/beast/core/buffers_to_string.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/websocket.hpp>
#include <fmt/core.h>

#include "exchange/transport/socket.hpp"

namespace lockstep {

namespace beast = boost::beast;
namespace websocket = beast::websocket;
using boost::system::error_code;

// NOLINTBEGIN(misc-use-internal-linkage): Beast finds these by argument-dependent lookup
void beast_close_socket(Socket& socket) { socket.close(); }

template <class Handler>
void async_teardown(beast::role_type /*role*/, Socket& socket, Handler&& handler) {
  socket.close();
  asio::post(socket.get_executor(),
             beast::bind_front_handler(std::forward<Handler>(handler), error_code{}));
}
// NOLINTEND(misc-use-internal-linkage)

namespace {
constexpr std::chrono::seconds handshake_timeout{10};
}

struct WebSocket::Connection {
  websocket::stream<Socket, false> stream;
  beast::flat_buffer incoming;
  std::deque<std::string> outgoing;
  std::size_t backlog = 0;
  int unanswered_pings = 0;
  std::string cut_because;  ///< Once set, no more is read or queued.

  Connection(Socket socket, SteadyClock::duration silence) : stream(std::move(socket)) {
    stream.read_message_max(largest_message);
    stream.auto_fragment(false);
    stream.set_option(websocket::stream_base::timeout{handshake_timeout, silence, true});
  }

  void cut(const std::string& cause) {
    if (cut_because.empty()) cut_because = cause;
    stream.next_layer().close();
  }

  std::string explain(const error_code& error) const {
    if (!cut_because.empty()) return cut_because;
    if (error == beast::error::timeout) return "no answer in time";
    if (error == websocket::error::message_too_big) {
      return fmt::format("an oversized frame came, of more than {} bytes", largest_message);
    }
    return stream.next_layer().explain(error);
  }
};

Task<WebSocket> WebSocket::connect(Url url, std::string target, TlsContext tls,
                                   SteadyClock::duration silence) {
  Socket socket = co_await Socket::connect(url, std::move(tls), handshake_timeout);
  auto connection = std::make_shared<Connection>(std::move(socket), silence);
  const std::string host = url.authority();
  target.insert(0, url.path);
  websocket::response_type reply;
  error_code error;
  co_await connection->stream.async_handshake(reply, host, target,
                                              asio::redirect_error(asio::use_awaitable, error));
  if (error == websocket::error::upgrade_declined) {
    throw TransportError(fmt::format("{} refused the websocket with HTTP {}", url.address.text(),
                                     reply.result_int()),
                         wait_asked(reply.result_int(), reply[beast::http::field::retry_after]));
  }
  if (error) {
    throw TransportError(fmt::format("the websocket handshake with {} failed: {}",
                                     url.address.text(), connection->explain(error)));
  }
  co_return WebSocket(std::move(connection));
}

Task<WebSocket> WebSocket::accept(Socket socket, HttpRequest upgrade) {
  auto connection = std::make_shared<Connection>(std::move(socket), websocket::stream_base::none());
  websocket::request_type request(beast::http::verb::get, "/", 11);
  for (const auto& [name, value] : upgrade.headers) request.set(name, value);
  error_code error;
  co_await connection->stream.async_accept(request,
                                           asio::redirect_error(asio::use_awaitable, error));
  if (error) throw TransportError("the websocket handshake failed: " + connection->explain(error));
  co_return WebSocket(std::move(connection));
}

Task<std::string> WebSocket::read() {
  const std::shared_ptr<Connection> connection = connection_;
  error_code error;
  connection->incoming.clear();
  co_await connection->stream.async_read(connection->incoming,
                                         asio::redirect_error(asio::use_awaitable, error));
  if (error) connection->cut(connection->explain(error));
  if (!connection->cut_because.empty()) throw TransportError(connection->cut_because);
  co_return beast::buffers_to_string(connection->incoming.data());
}

void WebSocket::send(std::string text) {
  if (connection_->backlog > largest_backlog) cut("the peer does not keep up");
  if (!connection_->cut_because.empty()) return;
  connection_->backlog += text.size();
  connection_->outgoing.push_back(std::move(text));
  if (connection_->outgoing.size() == 1) {
    spawn(connection_->stream.get_executor(), write_queue(connection_));
  }
}

Task<> WebSocket::write_queue(std::shared_ptr<Connection> connection) {
  // The sender may be about to queue more.
  co_await asio::post(connection->stream.get_executor(), asio::use_awaitable);
  while (!connection->outgoing.empty()) {
    connection->stream.next_layer().set_more_follows(connection->outgoing.size() > 1);
    const std::string& text = connection->outgoing.front();
    error_code error;
    co_await connection->stream.async_write(asio::buffer(text),
                                            asio::redirect_error(asio::use_awaitable, error));
    if (error) {
      connection->cut(connection->explain(error));
      co_return;
    }
    connection->backlog -= text.size();
    connection->outgoing.pop_front();
  }
  if (!connection->cut_because.empty()) connection->stream.next_layer().close();
}

void WebSocket::keep_pinging(SteadyClock::duration interval) {
  connection_->stream.control_callback(
      [connection = connection_.get()](websocket::frame_type kind, beast::string_view payload) {
        if (kind == websocket::frame_type::pong && payload == "lockstep") {
          connection->unanswered_pings = 0;
        }
      });
  spawn(connection_->stream.get_executor(), ping_until_closed(connection_, interval));
}

Task<> WebSocket::ping_until_closed(std::weak_ptr<Connection> weak,
                                    SteadyClock::duration interval) {
  constexpr int most_unanswered = 3;
  for (;;) {
    co_await sleep_until(SteadyClock::now() + interval);
    const std::shared_ptr<Connection> connection = weak.lock();
    if (!connection || !connection->cut_because.empty()) co_return;
    if (connection->unanswered_pings++ == most_unanswered) {
      connection->cut("pings went unanswered");
      co_return;
    }
    error_code shows_in_read;
    const websocket::ping_data payload("lockstep");
    co_await connection->stream.async_ping(
        payload, asio::redirect_error(asio::use_awaitable, shows_in_read));
  }
}

void WebSocket::cut(const std::string& cause) { connection_->cut(cause); }

void WebSocket::cut_when_sent(const std::string& cause) {
  if (connection_->cut_because.empty()) connection_->cut_because = cause;
  if (connection_->outgoing.empty()) cut(cause);
}

}  // namespace lockstep
