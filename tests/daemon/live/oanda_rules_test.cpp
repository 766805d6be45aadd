// What OANDA demands of an account's orders, against its simulator.
#include "daemon/live/live_fixture.hpp"
#include "exchange/venues/oanda/broker.hpp"
#include "simulator/oanda/account/simulated_account.hpp"

namespace lockstep::test {
namespace {

struct AtOandaRules : Live {
  void open(sim::AccountKind kind, double slippage = 0) {
    stage = margin_stage();
    stage.account.kind = kind;
    stage.account.slippage = slippage;
    begin();
  }

  /// Each open trade's units and stop, oldest first.
  std::string trades() const {
    std::vector<std::string> all;
    const Json reply = world->ask("/openTrades");
    for (const Json& trade : reply.at("trades")) {
      all.push_back(fmt::format("{}@{}", trade.value("currentUnits", ""),
                                trade.value(Json::json_pointer("/stopLossOrder/price"), "")));
    }
    return join(all, " ");
  }

  /// That field of the transactions which have it.
  std::string logged(const std::string& type, const char* key) const {
    std::vector<std::string> all;
    const Json page = world->ask("/transactions/sinceid?id=0");
    for (const Json& one : page.at("transactions")) {
      if (one.at("type") == type) all.push_back(one.value(key, "none"));
    }
    return join(all, " ");
  }
};

}  // namespace

TEST_CASE_METHOD(AtOandaRules, "in a US account, additions differ in size and all have stops") {
  open(sim::AccountKind::us);
  signal({.enter = true, .stop = 90});
  signal({.add = true, .stop = 90});
  quote(99.99);
  CHECK(trades() == "10@90 9@90");
  restart();
  signal({.add = true, .stop = 90});
  CHECK(trades() == "10@90 9@90 8@90");
  CHECK(logged("ORDER_CANCEL", "reason") == "FIFO_VIOLATION_SAFEGUARD_VIOLATION");
  signal({.exit = true});
  signal({});
  check_books();
  const Json result = world->evaluate({.compute = {.threads = 1}, .calibrate = false}, {});
  CHECK(std::abs(result["alignment"]["causes"]["unexplained"].get<double>()) < 1e-3);
}

TEST_CASE_METHOD(AtOandaRules,
                 "in a US account, an addition that is refused only later differs too") {
  open(sim::AccountKind::us);
  SECTION("a limit order is checked as it fills") {
    signal({.enter = true, .stop = 90});
    signal({.add = true, .limit = 99, .stop = 90});
    quote(98.5);
  }
  SECTION("a trade with no stop is checked when it gets one") {
    signal({.enter = true});
    signal({.add = true});
    signal({.stop = 90});
  }
  CHECK(trades() == "10@90 9@90");
  check_books();
}

TEST_CASE_METHOD(AtOandaRules, "in a US account, a partial exit leaves no two trades of one size") {
  open(sim::AccountKind::us);
  quote(33.32);
  signal({.enter = true, .stop = 20}, 33.32);
  quote(99.99);
  signal({.add = true, .stop = 20});
  REQUIRE(trades() == "30@20 10@20");
  // Oldest first, selling 20 would leave 10 and 10.
  if (GENERATE(false, true)) world->account->inject("lost_reply", 2);
  signal({.halve = true, .stop = 20});
  world->wait(3000);
  CHECK(trades() == "20@20");
  CHECK(count("notices WHERE kind = 'operator'") == 0);
  check_books();
}

TEST_CASE_METHOD(AtOandaRules,
                 "an entry beyond its price bound is sized afresh at the next quote") {
  open(sim::AccountKind::plain);
  const bool is_short = GENERATE(false, true);
  const double jumped = is_short ? 98 : 102;
  world->close({{.enter = !is_short, .go_short = is_short}});
  world->quote(0, 99.99);
  // While the order is on its way.
  world->account->quote(0, jumped, jumped + 0.01, 0);
  world->wait(500);
  CHECK(held() == "0");
  // Half a percent beyond the ask of 100, or the bid of 99.99, and then inward to the tick.
  CHECK(logged("MARKET_ORDER", "priceBound") == (is_short ? "99.5" : "100.5"));
  quote(jumped);
  CHECK(trades() == (is_short ? "-10@" : "9@"));
  check_books();
}

TEST_CASE_METHOD(AtOandaRules, "an entry that keeps meeting its price bound is given up") {
  open(sim::AccountKind::plain, 0.01);
  signal({.enter = true});
  for (int more = 0; more < 5; ++more) quote(99.99);
  CHECK(logged("ORDER_CANCEL", "reason") == "BOUNDS_VIOLATION BOUNDS_VIOLATION BOUNDS_VIOLATION");
  check_books();
}

TEST_CASE_METHOD(AtOandaRules, "an exit has no price bound, and gets out of a crash") {
  open(sim::AccountKind::plain);
  signal({.enter = true});
  world->close({{.exit = true}});
  world->account->quote(0, 80, 80.01, 0);
  world->wait(500);
  CHECK(logged("MARKET_ORDER", "priceBound") == "100.5 none");
  CHECK(world->journal().trades().at(0).trade.exit_price == 80);
}

TEST_CASE("with the default timing, OANDA's order connection is never idle for long") {
  Agenda agenda;
  Weather weather;
  Dice dice(1);
  sim::oanda::SimulatedAccount account({}, {"AAA/USD"}, {Instrument{}},
                                       [&] { return agenda.now(); });
  Millis last_request = agenda.now();
  Millis longest_pause = 0;
  SimulatedTransport wire(agenda, account, weather, dice, [&] { last_request = agenda.now(); });
  oanda::MarginBroker broker(
      wire, {.pairs = {"AAA/USD"}, .timeframe = millis_per_hour, .token = Secret("any")}, {},
      {"bot", "-", "-"}, [](const BrokerEvent& /*event*/) {});
  for (int step = 0; step < 3000; ++step) {
    broker.step();
    // It keeps the heartbeats coming.
    account.set_clock({agenda.now()});
    const Millis end = agenda.now() + 100;
    while (const auto action = agenda.take(end)) action();
    longest_pause = std::max(longest_pause, agenda.now() - last_request);
  }
  CHECK(std::chrono::milliseconds(longest_pause) < longest_idle * 3 / 4);
  CHECK(longest_pause > 5000);
}

}  // namespace lockstep::test
