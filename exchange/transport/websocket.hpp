#pragma once

#include <memory>
#include <string>

#include "exchange/transport/address.hpp"
#include "exchange/transport/async.hpp"
#include "exchange/transport/message.hpp"
#include "exchange/transport/tls.hpp"

namespace lockstep {

class Socket;

/// A handle to either end of a websocket. Pings are answered while a read is pending.
class WebSocket {
 public:
  static constexpr std::size_t largest_message = std::size_t{1} << 20U;
  /// A peer that lets more than this pile up unread is cut off.
  static constexpr std::size_t largest_backlog = std::size_t{16} << 20U;

  /// A connection that stays silent for `silence`, even when pinged, counts as lost.
  static Task<WebSocket> connect(Url url, std::string target, TlsContext tls,
                                 SteadyClock::duration silence = std::chrono::seconds(60));
  static Task<WebSocket> accept(Socket socket, HttpRequest upgrade);

  /// The next message. Throws a TransportError once the connection has ended.
  Task<std::string> read();

  /// Queues a text message. A failure shows in read().
  void send(std::string text);

  /// Pings at each interval, and cuts off a peer that leaves three in a row unanswered.
  void keep_pinging(SteadyClock::duration interval);

  /// Drops the connection, with no closing handshake. `cause` is what read() then reports.
  void cut(const std::string& cause);
  /// Drops the connection once what is queued has been written. Later messages are dropped.
  void cut_when_sent(const std::string& cause);

 private:
  struct Connection;
  explicit WebSocket(std::shared_ptr<Connection> connection) : connection_(std::move(connection)) {}

  static Task<> write_queue(std::shared_ptr<Connection> connection);
  static Task<> ping_until_closed(std::weak_ptr<Connection> weak, SteadyClock::duration interval);

  std::shared_ptr<Connection> connection_;
};

}  // namespace lockstep
