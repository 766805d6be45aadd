// This header is private to transport/.
#pragma once

#include <memory>
#include <string>

#include <boost/asio/any_completion_handler.hpp>
#include <boost/asio/async_result.hpp>
#include <boost/asio/buffer.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/container/static_vector.hpp>

#include "exchange/transport/address.hpp"
#include "exchange/transport/async.hpp"
#include "exchange/transport/tls.hpp"

namespace lockstep {

/// A handle to a connection, with or without TLS. It hides which, and erases its callers' handlers,
/// so that Beast is compiled for one stream type and TLS for one handler type.
class Socket {
 public:
  using executor_type = Executor;
  using Signature = void(boost::system::error_code, std::size_t);

  /// Sends the host's name and verifies its certificate. Throws a TransportError.
  static Task<Socket> connect(Url url, TlsContext tls, SteadyClock::duration timeout);
  /// `tls` may be null. Throws a TransportError.
  static Task<Socket> accept(asio::ip::tcp::socket peer, TlsContext tls,
                             SteadyClock::duration timeout);

  Executor get_executor() const;
  void close();

  /// Closes the connection after `timeout`, unless it is called again or disarmed first.
  void arm(SteadyClock::duration timeout);
  void disarm();

  /// Whether the peer has closed an idle connection, or sent on it what nobody asked for.
  bool is_spoiled() const;

  /// While set, the kernel holds plain writes back for the next, so a burst wakes the peer once.
  void set_more_follows(bool more);

  /// The cause of a failed operation, in words.
  std::string explain(const boost::system::error_code& error) const;

  /// Writes all of `bytes`, which must outlive the call. HTTP messages are serialised first and
  /// sent through this, because each use of Beast's own writer takes seconds to compile.
  Task<boost::system::error_code> write_all(std::string_view bytes);

  template <class Buffers, class Token>
  auto async_read_some(const Buffers& buffers, Token&& token) {
    const auto start = [this](Handler handler, const Pieces<asio::mutable_buffer>& pieces) {
      read(pieces, std::move(handler));
    };
    // NOLINTNEXTLINE(clang-analyzer-core.NullDereference): it does not model coroutine frames
    return asio::async_initiate<Token, Signature>(start, token,
                                                  gather<asio::mutable_buffer>(buffers));
  }

  template <class Buffers, class Token>
  auto async_write_some(const Buffers& buffers, Token&& token) {
    const auto start = [this](Handler handler, const Pieces<asio::const_buffer>& pieces) {
      write(pieces, std::move(handler));
    };
    return asio::async_initiate<Token, Signature>(start, token,
                                                  gather<asio::const_buffer>(buffers));
  }

 private:
  struct Connection;
  using Handler = asio::any_completion_handler<Signature>;
  template <class Buffer>
  using Pieces = boost::container::static_vector<Buffer, 16>;

  explicit Socket(asio::ip::tcp::socket tcp);
  void read(const Pieces<asio::mutable_buffer>& pieces, Handler handler);
  void write(const Pieces<asio::const_buffer>& pieces, Handler handler);

  template <class Buffer, class Buffers>
  static Pieces<Buffer> gather(const Buffers& buffers) {
    Pieces<Buffer> pieces;
    const auto end = asio::buffer_sequence_end(buffers);
    for (auto next = asio::buffer_sequence_begin(buffers);
         next != end && pieces.size() < pieces.capacity(); ++next) {
      const Buffer piece = *next;
      if (piece.size() > 0) pieces.push_back(piece);
    }
    return pieces;
  }

  std::shared_ptr<Connection> connection_;
};

}  // namespace lockstep
