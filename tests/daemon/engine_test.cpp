#include "daemon/engine/engine.hpp"

#include "support/catch.hpp"
#include "support/files.hpp"
#include "support/trader_harness.hpp"

namespace lockstep::test {
namespace {

/// An engine that has just sent an entry for 10 at 100, and wants its stop at 90.
class Entering {
 public:
  Entering() : engine_(make_engine()) {
    for (const double price : {30, 20, 10, 100}) close_at(price);
    REQUIRE(tell(ExecutableQuote{0, hour(4), 100, 100}) == "place entry 10;");
  }

  std::string close_at(double price) {
    const Candle candle{hour(bars_++), price, price, price, price};
    return requests(engine_.on_bar({candle.time, {candle}}));
  }
  std::string tell(const BrokerEvent& event) { return requests(engine_.on_broker(event)); }
  std::string fill(OrderId order, const std::string& id, double quantity, double price) {
    return tell(Fill{order, id, hour(bars_), Decimal::from(quantity), Decimal::from(price), {}});
  }
  const EngineState& state() const { return engine_.state(); }
  Engine& engine() { return engine_; }

 private:
  static Engine make_engine() {
    const Scenario scenario{{{"A"}}, {.cash = 1000, .taker_fee = 0}, ema_cross(2, 3, 0.1)};
    return {settings_of(scenario, PaperFills::quotes),
            {.cash = Decimal::from(1000), .pairs = std::vector<PairState>(1)}};
  }

  static std::string requests(const Actions& actions) {
    std::string text;
    for (const auto& [kind, order, linked] : actions.requests) {
      text += fmt::format("{} {} {};", kind == Request::Kind::place ? "place" : "cancel",
                          name_of(order.role), order.quantity.text());
    }
    return text;
  }

  Engine engine_;
  Millis bars_ = 0;
};

}  // namespace

TEST_CASE("only the broker's answer ends an unknown order, and nothing revives an ended one") {
  for (const char* event_name : enum_names<OrderEvent>) {
    const auto event = from_name<OrderEvent>(event_name);
    CAPTURE(event_name);
    const bool ours = event == OrderEvent::placed || event == OrderEvent::cancel_sent ||
                      event == OrderEvent::contact_lost || event == OrderEvent::cancel_refused;
    const OrderState after = next_state(OrderState::unknown, event).value_or(OrderState::unknown);
    CHECK((after == OrderState::unknown) == ours);
    for (const OrderState ended :
         {OrderState::filled, OrderState::cancelled, OrderState::rejected}) {
      CHECK(is_final(next_state(ended, event).value_or(ended)));
    }
  }
  CHECK(next_state(OrderState::cancelled, OrderEvent::filled) == OrderState::filled);
  CHECK_FALSE(next_state(OrderState::rejected, OrderEvent::filled).has_value());
}

TEST_CASE_METHOD(Entering, "an accepted entry is no position until it fills") {
  CHECK(tell(OrderAccepted{1}).empty());
  CHECK_FALSE(state().pairs[0].position.has_value());
  CHECK(state().cash.text() == "1000");
}

TEST_CASE_METHOD(Entering, "a fill may overtake its acknowledgement, and counts once") {
  CHECK(fill(1, "a", 10, 100) == "place stop 10;");
  CHECK(fill(1, "a", 10, 100).empty());
  CHECK(tell(OrderAccepted{1}).empty());
  CHECK(state().cash.text() == "0");
  CHECK(state().orders.at(2).ticket.price.text() == "90");
}

TEST_CASE_METHOD(Entering, "partial fills add up, and the stop covers what was bought") {
  CHECK(fill(1, "a", 1, 96).empty());
  CHECK(fill(1, "b", 3, 100).empty());
  CHECK(tell(OrderCancelled{1}) == "place stop 4;");
  CHECK(state().cash.text() == "604");
  CHECK(state().orders.at(2).ticket.price.to_double() == about(99 * 0.9));
}

TEST_CASE_METHOD(Entering, "an exit waits for the stop to be cancelled") {
  fill(1, "a", 10, 100);
  tell(OrderAccepted{2});
  CHECK(close_at(10) == "cancel stop 10;");

  SECTION("and then sells what is left") {
    CHECK(fill(2, "b", 4, 90).empty());
    CHECK(close_at(10).empty());
    CHECK(tell(OrderCancelled{2}) == "place exit 6;");
  }
  SECTION("and is dropped when the stop fills first") {
    CHECK(fill(2, "b", 10, 90).empty());
    CHECK(state().closed_trades == 1);
    CHECK(state().cash.text() == "900");
  }
}

TEST_CASE_METHOD(Entering, "a rejected stop is tried again at the next close, and not in a loop") {
  fill(1, "a", 10, 100);
  CHECK(tell(OrderRejected{2, "no"}).empty());
  CHECK(close_at(100) == "place stop 10;");
}

TEST_CASE_METHOD(Entering, "a report that cannot be true stops the engine") {
  CHECK_THROWS_WITH(fill(1, "a", 11, 100), has("does not fit"));
  CHECK_THROWS_WITH(tell(OrderAccepted{9}), has("not known"));
  tell(OrderRejected{1, "no"});
  CHECK_THROWS_WITH(tell(OrderAccepted{1}), has("is rejected"));
}

TEST_CASE_METHOD(Entering, "a mismatch stops a sale by hand by its order's id, and not its words") {
  fill(1, "a", 10, 100);
  tell(OrderAccepted{2});
  const std::string stop = state().orders.at(2).ticket.client_id;
  const Instruction sale{
      .kind = Instruction::Kind::accept_sale, .pair = "A", .proceeds = Decimal::from(1000)};

  tell(AccountSnapshot{.mismatched_orders = {{"an order has vanished", stop}}});
  CHECK_THROWS_WITH(engine().on_instruction(sale), has("because an order has vanished"));

  tell(AccountSnapshot{.mismatched_orders = {{"an order rests beside " + stop, "another"}}});
  engine().on_instruction(sale);
  CHECK(state().controls.hand_sales.contains("A"));
}

TEST_CASE_METHOD(Entering, "a mismatch that needs a new state folder names what is still open") {
  const bool needs_folder = GENERATE(true, false);
  tell(AccountSnapshot{.mismatched_orders = {{"start afresh", "", needs_folder}}});
  CHECK(engine().entry_blocks().at(0) ==
        (needs_folder ? "start afresh. This folder still has a position or an order in A, so close "
                        "that first"
                      : "start afresh"));
}

TEST_CASE("paper trading by candle closes out where the equity is half of the margin") {
  // With 100 units bought at 100, that is where 1000 + 100 (p - 100) = 0.05 * 100 p.
  const auto [open, low, price] = GENERATE(table<double, double, double>({
      {100, 94, 9000.0 / 95},
      {92, 91, 92},
      {100, 95, 0},
  }));
  const AccountSettings account{.cash = 1000, .taker_fee = 0, .slippage = 0, .leverage = 10};
  const Scenario scenario{{{"A"}}, account, ema_cross(2, 3, 0.5)};
  const Scratch scratch;
  TraderHarness harness(scratch / "state", settings_of(scenario, PaperFills::candle));
  std::vector<Bar> bars;
  for (const double close : {30, 20, 10, 100, 100}) {
    const Millis time = hour(std::ssize(bars));
    bars.push_back({time, {Candle{time, close, close, close, close}}});
  }
  bars.push_back({hour(5), {Candle{hour(5), open, open, low, open}}});
  harness.play(bars);

  const std::vector<Trade> trades = harness.trades();
  REQUIRE(trades.size() == (price > 0 ? 1 : 0));
  if (trades.empty()) return;
  CHECK(trades[0].reason == ExitReason::closeout);
  CHECK(trades[0].exit_price == about(price));
  CHECK(trades[0].profit == about(100 * (price - 100)));
}

TEST_CASE("a ruined paper account closes the pairs that have a candle first, as a backtest does") {
  const AccountSettings account{.cash = 1000, .taker_fee = 0, .slippage = 0};
  const Scenario scenario{{{"A"}, {"B"}},
                          account,
                          StrategyChoice::named(LOCKSTEP_SOURCE "/tests/strategies/obedient.hpp")};
  const Scratch scratch;
  TraderHarness harness(scratch / "state", settings_of(scenario, PaperFills::candle));
  const auto candle = [](int index, double high, double cue) {
    return Candle{hour(index), 100, high, 100, 100, cue};
  };
  constexpr double go_long = 1;
  constexpr double go_short = 128;
  harness.play(std::vector<Bar>{{hour(0), {candle(0, 100, go_long), candle(0, 100, go_short)}},
                                {hour(1), {candle(1, 100, 0), candle(1, 100, 0)}},
                                {hour(2), {std::nullopt, candle(2, 1000, 0)}}});

  // The short of 5 units has lost all 1,000 at a price of 300.
  const std::vector<Trade> trades = harness.trades();
  REQUIRE(trades.size() == 2);
  CHECK(trades[0].pair == 1);
  CHECK(trades[0].exit_price == about(300));
  CHECK(trades[1].pair == 0);
  CHECK(trades[1].exit_price == about(100));
}

}  // namespace lockstep::test
