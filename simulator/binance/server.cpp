#include "simulator/server.hpp"

#include <algorithm>
#include <list>
#include <utility>

#include "base/error.hpp"
#include "base/log.hpp"
#include "base/time/time.hpp"
#include "exchange/transport/http_server.hpp"
#include "simulator/binance/account/simulated_account.hpp"
#include "simulator/binance/connection_limits.hpp"
#include "simulator/binance/market_data.hpp"
#include "simulator/binance/names.hpp"
#include "simulator/binance/stream_client.hpp"
#include "simulator/control.hpp"
#include "simulator/replay/replay_clock.hpp"
#include "simulator/replay/usual_steps.hpp"

namespace lockstep::sim::binance {
namespace {

constexpr std::string_view account_path = "/ws-api/v3";

Candle with_wrong_close(Candle candle) {
  candle.close = candle.close < candle.open ? candle.high : candle.low;
  return candle;
}

class Server final : public VenueServer {
 public:
  Server(Executor executor, Market market, Millis timeframe, const SimulatorOptions& options)
      : executor_(std::move(executor)),
        options_(options),
        replay_(std::move(market), timeframe, options.history,
                ReplayClock::quotes_a_leg(timeframe, options.speed), options.spread),
        replay_clock_(executor_, replay_, options.speed,
                      [this](Replay::Event event) { send_event(event); }) {
    for (const std::string& pair : replay_.market().pairs()) names_.emplace_back(pair, timeframe);
    if (options.connection_limit > 0) throw InputError("--connection-limit is for --venue oanda");
    if (options.account) open_account();
    const HttpServer http(
        executor_, options.listen,
        {.request = [this](const HttpRequest& request) { return answer(request); },
         .websocket =
             [this](const HttpRequest& upgrade, const WebSocket& socket) {
               return account_ && upgrade.path == account_path ? serve_account(socket)
                                                               : serve({upgrade, socket});
             }},
        options.tls);
    endpoint_ = {
        "binance", {options.tls != nullptr, http.address()}, replay_.market().pairs(), timeframe};
    if (!options.start_at_first_client) replay_clock_.start();
  }
  const VenueEndpoint& endpoint() const override { return endpoint_; }

 private:
  void open_account() {
    const Market& market = replay_.market();
    std::vector<Instrument> instruments;
    for (int pair = 0; std::cmp_less(pair, names_.size()); ++pair) {
      replay_.set_instrument(pair, instruments.emplace_back(with_usual_steps(market, pair)));
    }
    account_.emplace(*options_.account, market.pairs(), instruments, wall_time);
    account_->serve_market_data(
        [this](const HttpRequest& request) { return answer_rest(replay_, clock(), request); });
    for (const auto& [name, chance] : options_.account_faults) account_->set_fault(name, chance);
    for (int pair = 0; std::cmp_less(pair, names_.size()); ++pair) quote_to_account(pair);
  }

  void quote_to_account(int pair) {
    if (!account_) return;
    if (const auto quote = replay_.quote(pair)) {
      account_->quote(pair, quote->bid, quote->ask, replay_.reached());
    }
  }

  HttpResponse answer(const HttpRequest& request) {
    if (options_.on_request) options_.on_request(request);
    if (!account_) return answer_rest(replay_, clock(), request);
    account_->set_clock(clock());
    if (!request.path.starts_with("/sim/")) return account_->answer(request);
    return answer_control({.replay = replay_,
                           .account = *account_,
                           .faults = options_.faults,
                           .requote = [this](int pair) { quote_to_account(pair); },
                           .freeze = [this] { replay_clock_.freeze(); },
                           .resume =
                               [this] {
                                 replay_clock_.resume();
                                 play_if_acknowledged();
                               }},
                          request);
  }

  bool stepped() const { return replay_clock_.stepped(); }
  ReplayTime clock() const { return replay_clock_.clock(); }
  void play_if_acknowledged() {
    replay_clock_.play_if_acknowledged(clients_, &StreamClient::acknowledged);
  }

  Task<> serve(StreamClient joining) {
    const auto client = clients_.insert(clients_.end(), std::move(joining));
    ConnectionLimits limits(executor_, client->socket(), options_.connection_life);
    replay_clock_.start();
    if (client->follows(replay_stream)) client->publish(replay_stream, step());
    try {
      for (;;) {
        const bool counts = co_await client->serve_message();
        if (counts) limits.count_message();
        play_if_acknowledged();
      }
    } catch (const TransportError& error) {
      log_debug("exchange: a stream ended: {}", error.what());
      client->socket().cut(error.what());
    }
    clients_.erase(client);
    play_if_acknowledged();
  }

  Task<> serve_account(WebSocket socket) {
    ConnectionLimits limits(executor_, socket, options_.connection_life);
    const int connection =
        account_->connect([socket](const std::string& text) mutable { socket.send(text); },
                          [socket]() mutable { socket.cut_when_sent("a fault was asked for"); });
    try {
      for (;;) {
        const std::string text = co_await socket.read();
        limits.count_message();
        account_->set_clock(clock());
        account_->receive(connection, text);
      }
    } catch (const TransportError& error) {
      log_debug("exchange: a user stream ended: {}", error.what());
      socket.cut_when_sent(error.what());
    }
    account_->disconnect(connection);
  }

  void send_event(Replay::Event event) {
    if (event == Replay::Event::close) {
      send_close();
      return;
    }
    for (int pair = 0; std::cmp_less(pair, names_.size()); ++pair) {
      if (!exists(replay_.market().row(replay_.forming_row())[pair]) ||
          replay_.listing(pair) != Replay::Listing::trading) {
        continue;
      }
      quote_to_account(pair);
      publish(names_[pair].quotes, [&] {
        return quote_payload(names_[pair].symbol, replay_.quote(pair).value(), ++updates_);
      });
      if (event == Replay::Event::turn && !stepped()) {
        send_kline(pair, replay_.forming(pair).value(), false);
      }
    }
  }

  void send_close() {
    if (options_.before_close)
      options_.before_close(replay_.market().time(replay_.forming_row() - 1));
    const auto due = [closes = replay_.forming_row() - options_.history](std::size_t every) {
      return is_fault_due(every, closes);
    };
    const Faults& faults = options_.faults;
    for (StreamClient& client : clients_) {
      if (due(faults.restart)) {
        client.publish("!serverShutdown", shutdown_payload(replay_.reached()));
      }
      if (due(faults.cut) || due(faults.restart)) {
        client.socket().cut_when_sent("a fault was asked for");
      }
      if (due(faults.garbage)) {
        client.socket().send(R"({"stream":"cut short","data":{"e":"kli)");
        client.socket().send(R"({"e":"kline","k":{"t":"yesterday"}})");
      }
      if (due(faults.oversize))
        client.socket().send(std::string(2 * WebSocket::largest_message, ' '));
    }

    const bool dropped = due(faults.drop);
    for (int pair = 0; std::cmp_less(pair, names_.size()) && !dropped; ++pair) {
      if (const auto candle = replay_.closed(replay_.forming_row() - 1, pair)) {
        send_kline(pair, due(faults.revise) ? with_wrong_close(*candle) : *candle, true);
      }
    }
    // With the step gone too, only a client's own deadline can notice the loss.
    if (!dropped || stepped() || replay_.finished()) {
      publish(replay_stream, [&] { return step(); });
    }
  }

  void send_kline(int pair, const Candle& candle, bool closed) {
    publish(names_[pair].klines, [&] {
      return kline_payload(names_[pair].symbol, replay_.timeframe(), candle, closed,
                           replay_.reached());
    });
  }

  std::string step() const { return step_payload(clock().now, replay_.finished()); }

  /// Makes the payload only if someone follows the stream.
  template <class MakePayload>
  void publish(std::string_view stream, const MakePayload& make_payload) {
    std::string payload;
    for (StreamClient& client : clients_) {
      if (!client.follows(stream)) continue;
      if (payload.empty()) payload = make_payload();
      client.publish(stream, payload);
    }
  }

  Executor executor_;
  SimulatorOptions options_;
  Replay replay_;
  ReplayClock replay_clock_;
  std::optional<SimulatedAccount> account_;
  std::vector<PairNames> names_;
  VenueEndpoint endpoint_;
  std::list<StreamClient> clients_;
  std::size_t updates_ = 0;
};

}  // namespace

std::unique_ptr<VenueServer> make_server(const Executor& executor, Market market, Millis timeframe,
                                         const SimulatorOptions& options) {
  return std::make_unique<Server>(executor, std::move(market), timeframe, options);
}

}  // namespace lockstep::sim::binance
