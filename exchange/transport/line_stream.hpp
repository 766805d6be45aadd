// A reply that never ends: lines of text in chunked HTTP.
#pragma once

#include <memory>
#include <string>

#include "exchange/transport/address.hpp"
#include "exchange/transport/async.hpp"
#include "exchange/transport/message.hpp"
#include "exchange/transport/tls.hpp"

namespace lockstep {

class Socket;

/// A handle to the client's end.
class LineStream {
 public:
  static constexpr std::size_t longest_line = std::size_t{1} << 20U;

  /// Throws a TransportError unless the reply is a 200. A stream that stays silent for `silence`
  /// counts as lost.
  static Task<LineStream> open(Url url, HttpRequest request, TlsContext tls,
                               SteadyClock::duration silence);

  /// The next line that is not empty, wherever chunks begin and end. Throws a TransportError once
  /// the stream has ended.
  Task<std::string> read();
  void cut();

 private:
  struct Connection;

  explicit LineStream(std::shared_ptr<Connection> connection)
      : connection_(std::move(connection)) {}

  std::shared_ptr<Connection> connection_;
};

/// A handle to the server's end.
class ChunkedReply {
 public:
  /// A peer that lets more than this pile up unread is cut off.
  static constexpr std::size_t largest_backlog = std::size_t{16} << 20U;

  ChunkedReply(const Socket& socket, const TextMap& headers);

  /// Queues one chunk.
  void send(std::string_view text);
  /// Drops the connection once what is queued has been written. Later chunks are dropped.
  void cut_when_sent();
  /// Writes what is queued, until the connection ends.
  Task<> pump() const { return write_queue(connection_); }

 private:
  struct Connection;

  static Task<> write_queue(std::shared_ptr<Connection> connection);
  static Task<> watch_for_close(std::shared_ptr<Connection> connection);

  std::shared_ptr<Connection> connection_;
};

}  // namespace lockstep
