#include "exchange/transport/socket.hpp"

#include <optional>

#include <boost/asio/redirect_error.hpp>
#include <boost/asio/ssl.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/use_awaitable.hpp>
#include <fmt/core.h>
#include <openssl/x509v3.h>
#include <poll.h>

#include "exchange/transport/message.hpp"

namespace lockstep {
namespace {

using asio::ip::tcp;
using boost::system::error_code;

/// Has OpenSSL check the certificate against `host`, which Asio does not do by itself.
bool expect_host(SSL* session, std::string host) {
  if (X509_VERIFY_PARAM_set1_ip_asc(SSL_get0_param(session), host.c_str()) == 1) return true;
  // SNI is for names alone, never for addresses.
  return SSL_set1_host(session, host.c_str()) == 1 &&
         SSL_ctrl(session, SSL_CTRL_SET_TLSEXT_HOSTNAME, TLSEXT_NAMETYPE_host_name, host.data()) ==
             1;
}

}  // namespace

struct Socket::Connection {
  tcp::socket plain;
  asio::steady_timer deadline{plain.get_executor()};
  std::optional<asio::ssl::stream<tcp::socket&>> secure;
  bool timed_out = false;
  bool more_follows = false;

  explicit Connection(tcp::socket socket) : plain(std::move(socket)) {}

  void close() {
    error_code already_closed;
    already_closed = plain.close(already_closed);
  }
  void send_without_delay() {
    error_code peer_gone;
    peer_gone = plain.set_option(tcp::no_delay(true), peer_gone);
  }
};

Socket::Socket(tcp::socket tcp) : connection_(std::make_shared<Connection>(std::move(tcp))) {}

Task<Socket> Socket::connect(Url url, TlsContext tls, SteadyClock::duration timeout) {
  const Executor executor = co_await asio::this_coro::executor;
  const std::string& host = url.address.host;
  const std::string port = std::to_string(url.address.port);
  error_code error;
  auto token = asio::redirect_error(asio::use_awaitable, error);

  tcp::resolver resolver(executor);
  const auto endpoints = co_await resolver.async_resolve(host, port, token);
  if (error) throw TransportError(fmt::format("cannot resolve {}: {}", host, error.message()));

  Socket socket{tcp::socket(executor)};
  Connection& connection = *socket.connection_;
  // Each address has its own time, or a dead IPv6 route would hide a working IPv4 one.
  for (const auto& endpoint : endpoints) {
    socket.close();
    socket.arm(timeout);
    co_await connection.plain.async_connect(endpoint.endpoint(), token);
    if (!error) break;
  }
  if (error) {
    throw TransportError(
        fmt::format("cannot connect to {}: {}", url.address.text(), socket.explain(error)));
  }
  connection.send_without_delay();

  if (url.tls) {
    auto& secure = connection.secure.emplace(connection.plain, *tls);
    if (!expect_host(secure.native_handle(), host)) {
      throw TransportError(fmt::format("TLS cannot be used with the name {}", host));
    }
    co_await secure.async_handshake(asio::ssl::stream_base::client, token);
    if (error) {
      const long verdict = SSL_get_verify_result(secure.native_handle());
      throw TransportError(
          verdict == X509_V_OK
              ? fmt::format("TLS with {} failed: {}", url.address.text(), socket.explain(error))
              : fmt::format("the certificate of {} was refused: {}", url.address.text(),
                            X509_verify_cert_error_string(verdict)));
    }
  }
  socket.disarm();
  co_return socket;
}

Task<Socket> Socket::accept(tcp::socket peer, TlsContext tls, SteadyClock::duration timeout) {
  Socket socket(std::move(peer));
  Connection& connection = *socket.connection_;
  connection.send_without_delay();
  if (tls) {
    error_code error;
    socket.arm(timeout);
    auto& secure = connection.secure.emplace(connection.plain, *tls);
    co_await secure.async_handshake(asio::ssl::stream_base::server,
                                    asio::redirect_error(asio::use_awaitable, error));
    if (error) throw TransportError("TLS failed: " + socket.explain(error));
    socket.disarm();
  }
  co_return socket;
}

Executor Socket::get_executor() const { return connection_->plain.get_executor(); }

void Socket::close() { connection_->close(); }

void Socket::arm(SteadyClock::duration timeout) {
  connection_->timed_out = false;
  connection_->deadline.expires_after(timeout);
  connection_->deadline.async_wait([weak = std::weak_ptr(connection_)](error_code cancelled) {
    const auto connection = weak.lock();
    // The timer may have been moved after it fired, and before this ran.
    if (cancelled || !connection || connection->deadline.expiry() > SteadyClock::now()) return;
    connection->timed_out = true;
    connection->close();
  });
}

void Socket::disarm() { connection_->deadline.expires_at(SteadyClock::time_point::max()); }

bool Socket::is_spoiled() const {
  pollfd watched{.fd = connection_->plain.native_handle(), .events = POLLIN};
  return !connection_->plain.is_open() || poll(&watched, 1, 0) != 0;
}

void Socket::set_more_follows(bool more) { connection_->more_follows = more; }

std::string Socket::explain(const error_code& error) const {
  if (connection_->timed_out) return "no answer in time";
  if (error == asio::error::eof || error == asio::ssl::error::stream_truncated) {
    return "the peer closed the connection";
  }
  return error.message();
}

Task<error_code> Socket::write_all(std::string_view bytes) {
  error_code error;
  while (!error && !bytes.empty()) {
    const std::size_t sent = co_await async_write_some(
        asio::buffer(bytes), asio::redirect_error(asio::use_awaitable, error));
    bytes.remove_prefix(sent);
  }
  co_return error;
}

void Socket::read(const Pieces<asio::mutable_buffer>& pieces, Handler handler) {
  auto done = [keep = connection_, resume = std::move(handler)](
                  error_code error, std::size_t size) mutable { std::move(resume)(error, size); };
  if (connection_->secure) {
    connection_->secure->async_read_some(pieces, std::move(done));
  } else {
    connection_->plain.async_read_some(pieces, std::move(done));
  }
}

void Socket::write(const Pieces<asio::const_buffer>& pieces, Handler handler) {
  auto done = [keep = connection_, resume = std::move(handler)](
                  error_code error, std::size_t size) mutable { std::move(resume)(error, size); };
  if (connection_->secure) {
    connection_->secure->async_write_some(pieces, std::move(done));
  } else {
    connection_->plain.async_send(pieces, connection_->more_follows ? MSG_MORE : 0,
                                  std::move(done));
  }
}

}  // namespace lockstep
