#include "exchange/live_broker.hpp"

#include <utility>

#include "exchange/binance/spot_broker.hpp"
#include "exchange/transport/http_client.hpp"
#include "exchange/transport/websocket.hpp"

namespace lockstep {
namespace {

/// Gives a SpotBroker the real network and clock.
class NetworkWire final : public binance::Wire {
 public:
  NetworkWire(Executor executor, const VenueConfig& venue, const AccountConfig& account)
      : executor_(std::move(executor)),
        stream_url_(venue.account_stream),
        tls_(venue.rest.tls || stream_url_.tls ? client_tls(venue.ca_file) : nullptr),
        rest_(venue.rest, tls_, std::chrono::milliseconds(account.give_up_after / 2)) {
    rest_.share_quiet_time(venue.quiet_until);
  }

  Millis now() const override {
    return duration_cast<std::chrono::milliseconds>(SteadyClock::now().time_since_epoch()).count();
  }

  void send(HttpRequest request, std::function<void(const Outcome&)> done) override {
    spawn(executor_, exchange(std::move(request), std::move(done)));
  }

  void open_stream(StreamHandlers handlers) override {
    spawn(executor_, follow(++connection_, std::move(handlers)));
  }

  void write_stream(std::string text) override {
    if (socket_) socket_->send(std::move(text));
  }

  void close_stream() override {
    ++connection_;
    if (socket_) socket_->cut("it was closed");
    socket_.reset();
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

  Task<> follow(std::int64_t connection, StreamHandlers handlers) {
    const std::string target = "/ws-api/v3?returnRateLimits=false";
    try {
      WebSocket socket = co_await WebSocket::connect(stream_url_, target, tls_);
      if (connection != connection_) {
        socket.cut("it came too late");
        co_return;
      }
      socket_ = socket;
      handlers.opened();
      while (connection == connection_) {
        const std::string text = co_await socket.read();
        if (connection == connection_) handlers.received(text);
      }
    } catch (const TransportError& error) {
      if (connection == connection_) handlers.lost(error);
    }
  }

  Executor executor_;
  Url stream_url_;
  TlsContext tls_;
  HttpClient rest_;
  std::int64_t connection_ = 0;  ///< The number of the one whose handlers may be called.
  std::optional<WebSocket> socket_;
};

}  // namespace

std::shared_ptr<Broker> make_live_broker(const Executor& executor, const VenueConfig& venue,
                                         const AccountConfig& account, std::string prefix,
                                         Broker::Sink sink) {
  struct Parts {
    std::optional<NetworkWire> wire;
    std::optional<binance::SpotBroker> broker;
  };
  const auto parts = std::make_shared<Parts>();
  NetworkWire& wire = parts->wire.emplace(executor, venue, account);
  binance::SpotBroker& broker =
      parts->broker.emplace(wire, venue, account, std::move(prefix), std::move(sink));
  wire.keep_stepping([&broker] { broker.step(); });
  return {parts, &broker};
}

}  // namespace lockstep
