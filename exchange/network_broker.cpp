#include "exchange/network_broker.hpp"

#include <utility>

#include "exchange/core/adapter.hpp"
#include "exchange/core/live_broker.hpp"
#include "exchange/transport/http_client.hpp"
#include "exchange/transport/line_stream.hpp"
#include "exchange/transport/websocket.hpp"

namespace lockstep {
namespace {

/// Gives a LiveBroker the real network and clock.
class NetworkTransport final : public BrokerTransport {
 public:
  NetworkTransport(Executor executor, const VenueConfig& venue, const AccountConfig& account)
      : executor_(std::move(executor)),
        stream_url_(venue.stream_scheme == "ws" ? venue.account_stream : venue.stream),
        is_websocket_(venue.stream_scheme == "ws"),
        throttle_(venue.connections),
        tls_(venue.rest.tls || stream_url_.tls ? client_tls(venue.ca_file) : nullptr),
        rest_(venue.rest, tls_, std::chrono::milliseconds(account.give_up_after / 2)) {
    rest_.share_quiet_time(venue.quiet_until, adapter_named(venue.name).limits_only_orders);
    rest_.share_throttle(throttle_);
  }

  Millis now() const override {
    return duration_cast<std::chrono::milliseconds>(SteadyClock::now().time_since_epoch()).count();
  }

  void send(HttpRequest request, std::function<void(const Outcome&)> done) override {
    spawn(executor_, exchange(std::move(request), std::move(done)));
  }

  void open_stream(HttpRequest request, StreamHandlers handlers) override {
    spawn(executor_, follow(++connection_, std::move(request), std::move(handlers)));
  }

  void write_stream(std::string text) override {
    if (socket_) socket_->send(std::move(text));
  }

  void close_stream() override {
    ++connection_;
    if (socket_) socket_->cut("it was closed");
    socket_.reset();
    if (lines_) lines_->cut();
    lines_.reset();
  }

  /// Calls `step` for as long as the executor runs.
  void keep_stepping(std::function<void()> step) { spawn(executor_, repeat(std::move(step))); }

 private:
  static Task<> repeat(std::function<void()> step) {
    for (;;) {
      step();
      co_await sleep_until(SteadyClock::now() + std::chrono::milliseconds(50));
    }
  }

  Task<> exchange(HttpRequest request, std::function<void(const Outcome&)> done) {
    Outcome outcome;
    try {
      outcome.reply = co_await rest_.send(std::move(request));
    } catch (const NotSent& error) {
      outcome = {.failure = error.what(),
                 .may_have_arrived = false,
                 .wait = std::chrono::milliseconds(error.retry_after).count()};
    } catch (const TransportError& error) {
      outcome.failure = error.what();
    }
    done(outcome);
  }

  Task<> follow(std::int64_t connection, HttpRequest request, StreamHandlers handlers) {
    // This is longer than any broker waits for a sign of life.
    constexpr std::chrono::seconds silence{30};
    try {
      co_await sleep_until(throttle_->take_turn());
      if (is_websocket_) {
        WebSocket socket = co_await WebSocket::connect(stream_url_, request.target, tls_);
        if (connection == connection_) socket_ = socket;
        co_await listen(connection, socket, handlers);
        socket.cut("it was closed");
      } else {
        LineStream lines = co_await LineStream::open(stream_url_, request, tls_, silence);
        if (connection == connection_) lines_ = lines;
        co_await listen(connection, lines, handlers);
        lines.cut();
      }
    } catch (const TransportError& error) {
      if (connection == connection_) handlers.lost(error);
    }
  }

  template <class Stream>
  Task<> listen(std::int64_t connection, Stream stream, StreamHandlers handlers) {
    if (connection == connection_) handlers.opened();
    while (connection == connection_) {
      const std::string text = co_await stream.read();
      if (connection == connection_) handlers.received(text);
    }
  }

  Executor executor_;
  Url stream_url_;
  bool is_websocket_;
  std::shared_ptr<Throttle> throttle_;
  TlsContext tls_;
  HttpClient rest_;
  std::int64_t connection_ = 0;  ///< The number of the connection whose handlers may be called.
  std::optional<WebSocket> socket_;
  std::optional<LineStream> lines_;
};

}  // namespace

std::shared_ptr<Broker> make_live_broker(const Executor& executor, const VenueConfig& venue,
                                         const AccountConfig& account, const OrderMark& mark,
                                         const Broker::Sink& sink) {
  struct Parts {
    std::optional<NetworkTransport> transport;
    std::shared_ptr<LiveBroker> broker;
  };
  const auto parts = std::make_shared<Parts>();
  NetworkTransport& transport = parts->transport.emplace(executor, venue, account);
  parts->broker = adapter_named(venue.name).make_broker(transport, venue, account, mark, sink);
  LiveBroker& broker = *parts->broker;
  transport.keep_stepping([&broker] { broker.step(); });
  return {parts, &broker};
}

}  // namespace lockstep
