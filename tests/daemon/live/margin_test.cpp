// Live trading on a margin account, against the simulated OANDA.
#include "daemon/live/live_fixture.hpp"

namespace lockstep::test {
namespace {

struct OnMargin : Live {
  OnMargin() {
    stage = margin_stage();
    begin();
  }

  std::string cash() const { return world->engine().state().cash.text(); }
  /// The types of the venue's transactions, after the two that opened the account.
  std::string log() const {
    std::vector<std::string> types;
    const Json page = world->ask("/transactions/sinceid?id=2");
    for (const Json& one : page.at("transactions")) {
      types.push_back(one.value("type", "") + ":" + one.value("reason", ""));
    }
    return join(types, " ");
  }
  Json causes() const {
    const Json all =
        world->evaluate({.compute = {.threads = 1}, .calibrate = false}, {})["alignment"]["causes"];
    CHECK(std::abs(all["unexplained"].get<double>()) < 1e-3);
    return all;
  }
};

}  // namespace

TEST_CASE_METHOD(OnMargin,
                 "a short has its stop from its fill on, and the stop is moved in place") {
  signal({.stop = 105, .go_short = true});
  CHECK(log() == "MARKET_ORDER:CLIENT_ORDER ORDER_FILL:MARKET_ORDER STOP_LOSS_ORDER:ON_FILL");
  CHECK(cash() == "1000");
  signal({.stop = 103});
  CHECK_THAT(log(),
             Catch::Matchers::EndsWith(
                 "ON_FILL ORDER_CANCEL:CLIENT_REQUEST_REPLACED STOP_LOSS_ORDER:REPLACEMENT"));
  signal({});
  CHECK_THAT(log(), Catch::Matchers::EndsWith("REPLACEMENT ORDER_CANCEL:CLIENT_REQUEST"));
  quote(95);
  signal({.exit = true}, 95);
  // Ten, sold at 99.99 and bought back at 95.01.
  CHECK(cash() == "1049.8");
  check_books();
}

TEST_CASE_METHOD(OnMargin, "a position of several trades is reduced and stopped as one") {
  signal({.enter = true, .stop = 90});
  signal({.add = true, .stop = 92});
  CHECK(world->ask("/openTrades").at("trades").size() == 2);
  signal({.add = true, .stop = 93});
  signal({.halve = true, .stop = 93});
  CHECK(held() == "15");
  check_books();
  quote(92);
  REQUIRE(world->journal().trades().size() == 1);
  CHECK(world->journal().trades()[0].trade.profit == about(15 * -0.01 + 15 * -8));
  check_books();
}

TEST_CASE_METHOD(OnMargin,
                 "an exit waits for a closed market behind its stop, and nothing is alarmed") {
  signal({.enter = true, .stop = 90});
  world->set_open(0, false);
  signal({.exit = true, .stop = 90});
  if (GENERATE(false, true)) restart();
  world->wait(20'000);
  CHECK(count("orders WHERE role = 'exit'") == 0);
  CHECK(world->engine().protection(0) == Protection::resting);
  CHECK(world->engine().alerts().empty());
  world->set_open(0, true);
  const double open = GENERATE(97, 80);
  quote(open);
  CHECK(world->journal().trades().at(0).trade.exit_price == open);
  CHECK_THAT(log(), !has("MARKET_HALTED"));
  check_books();
}

TEST_CASE_METHOD(OnMargin, "financing is booked once through a restart, and is a cause") {
  signal({.enter = true});
  for (int candle = 0; candle < 24; ++candle) {
    if (candle == 18) world->kill();
    signal({});
  }
  restart();
  // 4% a year of 999.95, for one night.
  CHECK(cash() == "999.8904");
  restart();
  signal({.exit = true});
  signal({});
  CHECK(world->journal().trades().at(0).trade.fees == about(0.1096));

  CHECK(causes()["financing"].get<double>() == about(-0.1096));
  check_books();
}

TEST_CASE_METHOD(OnMargin, "what the venue closes by itself is booked, with its cause") {
  stage.terms.stake = 1000;
  stage.terms.leverage = 19;
  begin();
  signal({.enter = true});
  // 190, less the room for slippage.
  REQUIRE(held() == "188");
  const bool by_hand = GENERATE(true, false);
  if (by_hand) {
    // It reverses the position, and the short is the user's own.
    world->by_hand("POST", "/orders",
                   R"({"order":{"type":"MARKET","instrument":"AAA_USD","units":"-200"}})");
    world->wait(6000);
    CHECK_THAT(join(world->engine().entry_blocks()), has("AAA/USD that is not the daemon's"));
  } else {
    quote(97);
    CHECK(cash() == "436");
    check_books();
    quote(99.99);
    signal({.exit = true});
    signal({});
    // The backtest never saw 97, and sold at 99.99.
    CHECK(causes()["margin_closeout"].get<double>() == about(188 * (97 - 99.99)));
  }
  const NamedTrade closed = world->journal().trades().at(0);
  CHECK(closed.exit_tag == (by_hand ? sale_by_hand : margin_closeout));
  CHECK(closed.trade.reason == (by_hand ? ExitReason::signal : ExitReason::closeout));
  CHECK(held() == "0");
}

TEST_CASE_METHOD(OnMargin, "an exit leaves the user's own, older trade alone") {
  signal({.enter = true, .limit = 98, .stop = 90});
  world->by_hand("POST", "/orders",
                 R"({"order":{"type":"MARKET","instrument":"AAA_USD","units":"50"}})");
  quote(97);
  CHECK_THAT(join(world->engine().entry_blocks()), has("not the daemon's"));
  REQUIRE(held() != "0");
  signal({.exit = true}, 97);
  CHECK(held() == "0");
  const Json open = world->ask("/openTrades").at("trades");
  REQUIRE(open.size() == 1);
  CHECK(std::stod(open[0].at("currentUnits").get<std::string>()) == 50);
}

TEST_CASE_METHOD(OnMargin,
                 "an account that is out of reach is reported only once the market opens") {
  world->set_open(0, false);
  world->account->set_fault("overload", 1);
  const auto notices = count("notices WHERE kind = 'account'");
  world->wait(60'000);
  CHECK(world->engine().trouble().empty());
  CHECK(count("notices WHERE kind = 'account'") == notices);
  world->set_open(0, true);
  quote(100);
  CHECK_THAT(world->engine().trouble(), has("503"));
  CHECK(count("notices WHERE kind = 'account'") == notices + 1);
}

TEST_CASE_METHOD(OnMargin, "an account in another currency, or one that was reset, is not traded") {
  signal({.enter = true, .stop = 90});
  world->kill();
  sim::AccountOptions other = world->stage().account;
  SECTION("currency") {
    other.balances = {{"CHF", Decimal::from(1000)}};
    world->replace_account(other);
    world->start();
    CHECK_THROWS_WITH(world->wait(1000), has("is kept in CHF, not USD"));
  }
  SECTION("reset") {
    world->replace_account(other);
    restart();
    CHECK_THAT(world->engine().trouble(), has("if it has been reset"));
    CHECK(log().empty());
  }
}

}  // namespace lockstep::test
