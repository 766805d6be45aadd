#include "simulator/binance/account/simulated_account.hpp"

#include "simulator/binance/account/rest_api.hpp"
#include "simulator/binance/account/websocket_api.hpp"

namespace lockstep::sim {

struct SimulatedAccount::Parts {
  Parts(AccountOptions options, const std::vector<std::string>& pairs,
        std::function<Millis()> wall_clock)
      : back_end(std::move(options), pairs, std::move(wall_clock)) {}

  /// Tells the user stream and the history what the books have done.
  void publish() {
    if (!back_end.books.has_changes()) return;
    Changes changes = back_end.books.take_changes();
    const Millis now = back_end.wall_clock();
    for (const auto& event : changes.events) {
      const auto* fill = std::get_if<Execution>(&event);
      if (fill != nullptr && fill->trade && fill->trade->quantity == fill->order.executed) {
        back_end.limiter.credit_filled_order(now);
      }
    }
    websockets.publish(changes);
    const bool lags = back_end.dice.strikes(Fault::lag);
    back_end.history.append(std::move(changes), lags ? now + millis_per_second : 0);
    back_end.history.catch_up(now);
  }

  BackEnd back_end;
  RestApi rest{back_end};
  WebSocketApi websockets{back_end};
};

// NOLINTBEGIN(performance-unnecessary-value-param): callers hand over what they have built
SimulatedAccount::SimulatedAccount(AccountOptions options, std::vector<std::string> pairs,
                                   std::vector<Instrument> instruments,
                                   std::function<Millis()> wall_clock)
    : parts_(std::make_unique<Parts>(std::move(options), pairs, std::move(wall_clock))) {
  for (int pair = 0; std::cmp_less(pair, pairs.size()); ++pair) {
    set_instrument(pair, instruments.at(pair));
  }
  parts_->back_end.history.append(parts_->back_end.books.take_changes(), 0);
}

void SimulatedAccount::set_status(int pair, std::string status) {
  parts_->back_end.books.set_status(pair, from_name<SymbolStatus>(status));
  parts_->publish();
}
// NOLINTEND(performance-unnecessary-value-param)

SimulatedAccount::~SimulatedAccount() = default;

void SimulatedAccount::quote(int pair, double bid, double ask, Millis market_time) {
  parts_->back_end.books.advance_to(market_time);
  parts_->websockets.idle();
  parts_->back_end.books.quote(pair, bid, ask);
  parts_->publish();
}

HttpResponse SimulatedAccount::answer(const HttpRequest& request) {
  HttpResponse response = parts_->rest.answer(request);
  parts_->publish();
  const RateLimiter& limiter = parts_->back_end.limiter;
  const Millis now = parts_->back_end.wall_clock();
  response.headers["x-mbx-used-weight-1m"] = std::to_string(limiter.weight().count(now));
  // Only an order that is accepted is sure to be answered with the order count.
  if (request.method != "POST" || response.status != 200) return response;
  response.headers["x-mbx-order-count-10s"] = std::to_string(limiter.orders().count(now));
  response.headers["x-mbx-order-count-1d"] = std::to_string(limiter.daily_orders().count(now));
  return response;
}

int SimulatedAccount::connect(std::function<void(const std::string&)> send,
                              std::function<void()> cut) {
  return parts_->websockets.connect(std::move(send), std::move(cut));
}

void SimulatedAccount::receive(int connection, std::string_view text) {
  parts_->websockets.receive(connection, text);
}

void SimulatedAccount::disconnect(int connection) { parts_->websockets.disconnect(connection); }

void SimulatedAccount::set_fault(std::string_view name, double chance) {
  parts_->back_end.dice.set_chance(fault_named(name, {Fault::silent_stream}), chance);
}

void SimulatedAccount::inject(std::string_view name, int times) {
  parts_->back_end.dice.inject(fault_named(name, {Fault::silent_stream}), times);
}

void SimulatedAccount::clear_faults() {
  BackEnd& back_end = parts_->back_end;
  back_end.dice.clear();
  back_end.limiter.pardon();
  back_end.history.catch_up(end_of_time);
  back_end.skew = 0;
}

void SimulatedAccount::set_instrument(int pair, const Instrument& instrument) {
  parts_->back_end.books.set_instrument(pair, instrument);
}

void SimulatedAccount::transfer(const std::string& asset, const Decimal& change) {
  parts_->back_end.books.transfer(asset, change);
  parts_->publish();
}

void SimulatedAccount::set_clock(const MarketClock& clock) {
  parts_->back_end.books.advance_to(clock.now);
  parts_->back_end.speed = clock.speed;
}

void SimulatedAccount::serve_market_data(std::function<HttpResponse(const HttpRequest&)> answer) {
  parts_->rest.market_data = std::move(answer);
}

}  // namespace lockstep::sim
