#include <array>

#include <boost/asio/redirect_error.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/use_awaitable.hpp>
#include <fmt/core.h>

#include "exchange/transport/line_stream.hpp"
#include "exchange/transport/socket.hpp"

namespace lockstep {

struct ChunkedReply::Connection {
  Socket socket;
  asio::steady_timer wake;
  std::string queued;
  bool is_ending = false;

  void end() {
    is_ending = true;
    wake.cancel();
  }
};

ChunkedReply::ChunkedReply(const Socket& socket, const TextMap& headers)
    : connection_(std::make_shared<Connection>(socket, asio::steady_timer(socket.get_executor()),
                                               "HTTP/1.1 200 OK\r\n")) {
  for (const auto& [name, value] : headers)
    connection_->queued += fmt::format("{}: {}\r\n", name, value);
  connection_->queued += "\r\n";
}

void ChunkedReply::send(std::string_view text) {
  Connection& connection = *connection_;
  // An empty chunk would end the reply.
  if (connection.is_ending || text.empty()) return;
  connection.queued += fmt::format("{:x}\r\n{}\r\n", text.size(), text);
  connection.wake.cancel();
  if (connection.queued.size() <= largest_backlog) return;
  connection.socket.close();
  connection.end();
}

void ChunkedReply::cut_when_sent() { connection_->end(); }

/// The peer has nothing to say, so a read ends only when it leaves.
Task<> ChunkedReply::watch_for_close(std::shared_ptr<Connection> connection) {
  std::array<char, 1> unasked{};
  boost::system::error_code error;
  // NOLINTNEXTLINE(clang-analyzer-core.NullDereference): it does not model coroutine frames
  co_await connection->socket.async_read_some(asio::buffer(unasked),
                                              asio::redirect_error(asio::use_awaitable, error));
  connection->end();
}

Task<> ChunkedReply::write_queue(std::shared_ptr<Connection> connection) {
  spawn(connection->socket.get_executor(), watch_for_close(connection));
  boost::system::error_code error;
  while (!error && !(connection->is_ending && connection->queued.empty())) {
    if (connection->queued.empty()) {
      boost::system::error_code woken;
      connection->wake.expires_at(SteadyClock::time_point::max());
      co_await connection->wake.async_wait(asio::redirect_error(asio::use_awaitable, woken));
    } else {
      const std::string bytes = std::exchange(connection->queued, {});
      error = co_await connection->socket.write_all(bytes);
    }
  }
  connection->is_ending = true;
  connection->socket.close();
}

}  // namespace lockstep
