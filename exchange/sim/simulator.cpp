#include "exchange/sim/simulator.hpp"

#include <algorithm>
#include <list>
#include <utility>

#include <spdlog/spdlog.h>

#include "base/time.hpp"
#include "exchange/binance/protocol.hpp"
#include "exchange/sim/binance_client.hpp"
#include "exchange/sim/binance_wire.hpp"
#include "exchange/sim/connection_limits.hpp"
#include "exchange/sim/control.hpp"
#include "exchange/sim/usual_steps.hpp"
#include "exchange/transport/http_server.hpp"

namespace lockstep {
namespace {

using WallMillis = std::chrono::duration<double, std::milli>;

constexpr std::string_view account_path = "/ws-api/v3";

/// About one quote a wall millisecond at most, and one a market second at most.
int quotes_a_leg(Millis timeframe, double speed) {
  constexpr double fewest = 4;
  constexpr double most = 100;
  const double wall_millis = speed == 0 ? 0 : static_cast<double>(timeframe) / speed;
  const double wanted = std::min(wall_millis, static_cast<double>(timeframe) / millis_per_second);
  return static_cast<int>(std::clamp(wanted / 3, fewest, most));
}

Candle with_wrong_close(Candle candle) {
  candle.close = candle.close < candle.open ? candle.high : candle.low;
  return candle;
}

}  // namespace

class Simulator::Server {
 public:
  Server(Executor executor, Market market, Millis timeframe, const SimulatorOptions& options)
      : executor_(std::move(executor)),
        options_(options),
        replay_(std::move(market), timeframe, options.history,
                quotes_a_leg(timeframe, options.speed), options.spread) {
    for (const std::string& pair : replay_.market().pairs()) {
      const std::string symbol = binance::symbol_of(pair);
      names_.push_back(
          {symbol, binance::kline_stream(symbol, timeframe), binance::quote_stream(symbol)});
    }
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
    const Url url{.tls = options.tls != nullptr, .address = http.address()};
    venue_ = {.name = "binance",
              .rest = url,
              .stream = url,
              .pairs = replay_.market().pairs(),
              .timeframe = timeframe,
              .account_stream = url};
    if (!options.start_at_first_client) start_clock();
  }
  ~Server() = default;
  Server(const Server&) = delete;
  Server& operator=(const Server&) = delete;

  const VenueConfig& venue() const { return venue_; }

 private:
  struct Names {
    std::string symbol;
    std::string klines;
    std::string quotes;
  };

  void open_account() {
    const Market& market = replay_.market();
    std::vector<Instrument> instruments;
    for (int pair = 0; std::cmp_less(pair, names_.size()); ++pair) {
      replay_.set_instrument(pair, instruments.emplace_back(with_usual_steps(market, pair)));
    }
    account_.emplace(*options_.account, market.pairs(), instruments, wall_time);
    account_->serve_market_data([this](const HttpRequest& request) {
      return binance::answer_rest(replay_, clock(), request);
    });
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
    if (!account_) return binance::answer_rest(replay_, clock(), request);
    account_->set_clock(clock());
    if (!request.path.starts_with("/sim/")) return account_->answer(request);
    return answer_control({.replay = replay_,
                           .account = *account_,
                           .faults = options_.faults,
                           .requote = [this](int pair) { quote_to_account(pair); },
                           .freeze = [this] { frozen_at_ = running_time(); },
                           .resume = [this] { resume(); }},
                          request);
  }

  bool stepped() const { return options_.speed == 0; }
  /// The wall clock, which stands still while the market is frozen.
  SteadyClock::time_point running_time() const { return frozen_at_.value_or(SteadyClock::now()); }

  MarketClock clock() const {
    Millis now = stepped() ? replay_.next_due() : replay_.reached();
    if (started_ && replay_.next_due() > now) {
      // Never past an event that is still to be sent, or REST and the streams would disagree.
      const double elapsed = WallMillis(running_time() - *started_).count() * options_.speed;
      now = static_cast<Millis>(std::clamp(static_cast<double>(origin_) + elapsed,
                                           static_cast<double>(now),
                                           static_cast<double>(replay_.next_due() - 1)));
    }
    return {.now = now, .replay = true, .speed = options_.speed};
  }

  void start_clock() {
    if (stepped() || started_) return;
    started_ = running_time();
    origin_ = replay_.reached();
    if (!frozen_at_) spawn(executor_, play_by_the_clock(++player_));
  }

  void resume() {
    const auto frozen_at = std::exchange(frozen_at_, std::nullopt);
    if (frozen_at && started_) {
      *started_ += SteadyClock::now() - *frozen_at;
      spawn(executor_, play_by_the_clock(++player_));
    }
    play_if_acknowledged();
  }

  Task<> play_by_the_clock(std::size_t player) {
    while (!replay_.finished()) {
      const WallMillis due(static_cast<double>(replay_.next_due() - origin_) / options_.speed);
      co_await sleep_until(*started_ + duration_cast<SteadyClock::duration>(due));
      if (frozen_at_ || player != player_) co_return;
      play_event();
    }
  }

  /// A client takes part in the pacing from its first acknowledgement. With none, the replay waits.
  void play_if_acknowledged() {
    if (!stepped() || frozen_at_ || replay_.finished()) return;
    std::optional<Millis> slowest;
    for (const binance::StreamClient& client : clients_) {
      if (const auto time = client.acknowledged())
        slowest = std::min(*time, slowest.value_or(*time));
    }
    if (!slowest || *slowest < clock().now) return;
    while (play_event() != Replay::Event::close) {
    }
  }

  Task<> serve(binance::StreamClient joining) {
    const auto client = clients_.insert(clients_.end(), std::move(joining));
    ConnectionLimits limits(executor_, client->socket(), options_.connection_life);
    start_clock();
    if (client->follows(binance::replay_stream)) client->publish(binance::replay_stream, step());
    try {
      for (;;) {
        const bool counts = co_await client->serve_message();
        if (counts) limits.count_message();
        play_if_acknowledged();
      }
    } catch (const TransportError& error) {
      spdlog::debug("exchange: a stream ended: {}", error.what());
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
      spdlog::debug("exchange: a user stream ended: {}", error.what());
      socket.cut_when_sent(error.what());
    }
    account_->disconnect(connection);
  }

  Replay::Event play_event() {
    const Replay::Event event = replay_.advance();
    if (event == Replay::Event::close) {
      send_close();
      return event;
    }
    for (int pair = 0; std::cmp_less(pair, names_.size()); ++pair) {
      if (!exists(replay_.market().row(replay_.forming_row())[pair]) ||
          replay_.listing(pair) != Replay::Listing::trading) {
        continue;
      }
      quote_to_account(pair);
      publish(names_[pair].quotes, [&] {
        return binance::quote_payload(names_[pair].symbol, replay_.quote(pair).value(), ++updates_);
      });
      if (event == Replay::Event::turn && !stepped()) {
        send_kline(pair, replay_.forming(pair).value(), false);
      }
    }
    return event;
  }

  void send_close() {
    if (options_.before_close)
      options_.before_close(replay_.market().time(replay_.forming_row() - 1));
    const auto due = [closes = replay_.forming_row() - options_.history](std::size_t every) {
      return every > 0 && closes % every == 0;
    };
    const Faults& faults = options_.faults;
    for (binance::StreamClient& client : clients_) {
      if (due(faults.restart)) {
        client.publish("!serverShutdown", binance::shutdown_payload(replay_.reached()));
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
      publish(binance::replay_stream, [&] { return step(); });
    }
    if (replay_.finished()) spdlog::info("exchange: the replay has reached its end");
  }

  void send_kline(int pair, const Candle& candle, bool closed) {
    publish(names_[pair].klines, [&] {
      return binance::kline_payload(names_[pair].symbol, replay_.timeframe(), candle, closed,
                                    replay_.reached());
    });
  }

  std::string step() const { return binance::step_payload({clock().now, replay_.finished()}); }

  /// Makes the payload only if someone follows the stream.
  template <class MakePayload>
  void publish(std::string_view stream, const MakePayload& make_payload) {
    std::string payload;
    for (binance::StreamClient& client : clients_) {
      if (!client.follows(stream)) continue;
      if (payload.empty()) payload = make_payload();
      client.publish(stream, payload);
    }
  }

  Executor executor_;
  SimulatorOptions options_;
  Replay replay_;
  std::optional<sim::SimulatedAccount> account_;
  std::vector<Names> names_;
  VenueConfig venue_;
  std::list<binance::StreamClient> clients_;
  std::optional<SteadyClock::time_point> started_;
  std::optional<SteadyClock::time_point> frozen_at_;
  std::size_t player_ = 0;  ///< One from before a freeze may still be asleep.
  Millis origin_ = 0;
  std::size_t updates_ = 0;
};

Simulator::Simulator(const Executor& executor, Market market, Millis timeframe,
                     const SimulatorOptions& options)
    : server_(std::make_unique<Server>(executor, std::move(market), timeframe, options)) {}

Simulator::~Simulator() = default;

const VenueConfig& Simulator::venue() const { return server_->venue(); }

}  // namespace lockstep
