// A real position keeps its stop, and can be left, whatever the strategy, the venue or the disk
// does.
#include "daemon/live/live_fixture.hpp"

namespace lockstep::test {
namespace {

struct Guarded : Live {
  std::string alerts() const { return join(world->engine().alerts()); }
  std::string faults() const { return join(world->engine().faults()); }
  /// A close whose low, and so whose stop, is any number.
  void ask_for_stop(double stop) const {
    Candle candle = Cue{.stop = 1}.as_candle(world->forming_candle(), 99.99);
    candle.low = stop;
    world->close_with({candle});
    quote(99.99);
  }
};

constexpr const char* bought_and_stopped = "MARKET BUY 1 FILLED; STOP_LOSS SELL 0.999 NEW at 90";

}  // namespace

TEST_CASE_METHOD(Guarded, "a stop that is no price leaves the resting one, and alerts") {
  signal({.enter = true, .stop = 90});
  ask_for_stop(GENERATE(-5.0, 1e200));
  ask_for_stop(-5);
  CHECK(venue_orders() == bought_and_stopped);
  CHECK_THAT(alerts(), has("no price, so it stays at 90"));
  CHECK(count("notices WHERE kind = 'stop'") == 1);
  signal({.stop = 85});
  CHECK_THAT(venue_orders(), has("NEW at 85"));
  CHECK(alerts().empty());
}

TEST_CASE_METHOD(Guarded, "a stop is not given up for one outside the venue's band") {
  stage.account.market_stops = GENERATE(true, false);
  begin();
  signal({.enter = true, .stop = 90});
  // The simulator's band for sales begins at a fifth of the price.
  signal({.stop = 19});
  CHECK(count("orders WHERE role = 'stop'") == 1);
  CHECK(world->engine().protection(0) == Protection::resting);
  CHECK_THAT(alerts(), has("does not take a stop at 19, so the one at 90 stays"));
  signal({.halve = true, .stop = 19});
  CHECK_THAT(venue_orders(), has("SELL 0.5 NEW at 90"));
  check_books({90});
}

TEST_CASE_METHOD(Guarded, "a stop that the price has left far behind is not touched") {
  signal({.enter = true, .stop = 90, .target = 900});
  signal({.stop = 90, .target = 900}, 480);
  const std::string before = venue_orders();
  signal({.add = true, .stop = 90, .target = 600}, 480);
  signal({.halve = true, .stop = 90, .target = 600}, 480);
  CHECK(venue_orders() == before);
  CHECK_THAT(alerts(), has("a partial exit waits"));
  CHECK(count("notices WHERE text LIKE '%no stop for the larger position'") == 1);
  quote(601);
  CHECK(world->journal().trades().at(0).trade.reason == ExitReason::target);
}

TEST_CASE_METHOD(Guarded,
                 "an entry that fills unseen gets its own stop, and not a later signal's") {
  signal({.enter = true, .limit = 99, .stop = 90});
  world->weather.cut_off = true;
  for (int candle = 0; candle < 3; ++candle) signal({.enter = true, .stop = 95});
  quote(98.5);
  if (GENERATE(false, true)) restart();
  world->weather.cut_off = false;
  quote(98.5, 20'000);
  CHECK_THAT(venue_orders(), has("NEW at 90"));
}

TEST_CASE_METHOD(Guarded, "a level that was passed during a restart is named rightly") {
  const bool rises = GENERATE(true, false);
  // The price that the daemon last saw is nearer to the other level.
  signal({.enter = true, .stop = rises ? 99.0 : 90.0, .target = rises ? 110.0 : 101.0});
  world->kill();
  world->by_hand("DELETE", "openOrders?symbol=AAAUSDT");
  const double price = rises ? 112 : 88;
  quote(price);
  restart();
  quote(price, 2000);
  CHECK(world->journal().trades().at(0).trade.reason ==
        (rises ? ExitReason::target : ExitReason::stop));
  check_books();
}

TEST_CASE_METHOD(Guarded, "a partial exit waits where the rest would be too small for a stop") {
  stage.instrument.min_value = 48;
  begin();
  signal({.enter = true, .stop = 90});
  signal({.halve = true, .stop = 90});
  CHECK(venue_orders() == bought_and_stopped);
  CHECK_THAT(alerts(), has("a partial exit waits"));
  signal({.stop = 97});
  CHECK_THAT(venue_orders(), has("MARKET SELL 0.499 FILLED") && has("SELL 0.5 NEW at 97"));
}

TEST_CASE_METHOD(Guarded, "when the venue refuses a new stop, the old one goes back at once") {
  signal({.enter = true, .stop = 90});
  world->weather.stand_in = [](const HttpRequest& request) -> std::optional<HttpResponse> {
    if (request.target.find("stopPrice=95") == std::string::npos) return std::nullopt;
    return HttpResponse::json(400, R"({"code":-1013,"msg":"Filter failure: SOMETHING_NEW"})");
  };
  signal({.stop = 95});
  CHECK_THAT(venue_orders(), has("CANCELED at 90; STOP_LOSS SELL 0.999 NEW at 90"));
  CHECK_THAT(alerts(), has("does not take a stop at 95"));
  quote(94);
  CHECK(world->journal().trades().at(0).trade.exit_price == 94);
}

TEST_CASE_METHOD(Guarded, "a stop that is missing for five seconds is a fault until it rests") {
  world->account->set_fault("refuse_stop", 1);
  signal({.enter = true, .stop = 90});
  world->wait(4000);
  CHECK(faults().empty());
  world->wait(1000);
  CHECK_THAT(faults(), has("AAA/USDT is unprotected: no stop rests"));
  CHECK(world->engine().unprotected_positions() == 1);
  CHECK(count("notices WHERE text LIKE '%is unprotected%'") == 1);
  world->account->clear_faults();
  world->wait(6000);
  CHECK(faults().empty());
  CHECK(count("notices WHERE text LIKE '%is protected again'") == 1);
}

TEST_CASE_METHOD(Guarded, "with require_stop, an entry with no stop is skipped") {
  stage.limits.require_stop = true;
  begin();
  signal({.enter = true});
  CHECK(venue_orders().empty());
  CHECK(count("notices WHERE text LIKE '%require_stop%'") == 1);
  signal({.enter = true, .stop = 90});
  CHECK(venue_orders() == bought_and_stopped);
  signal({});
  world->wait(5500);
  CHECK_THAT(faults(), has("the strategy has set no stop"));
}

TEST_CASE_METHOD(Guarded, "stopping drains") {
  SECTION("a resting entry is cancelled") {
    signal({.enter = true, .limit = 95, .stop = 90});
    CHECK(world->daemon().stop().empty());
    CHECK(venue_orders() == "LIMIT BUY 1.052 CANCELED");
  }
  SECTION("but not for a reload") {
    signal({.enter = true, .limit = 95, .stop = 90});
    CHECK(world->daemon().stop(true).empty());
    CHECK(venue_orders() == "LIMIT BUY 1.052 NEW");
  }
  SECTION("an entry that is on its way gets its stop") {
    world->close({{.enter = true, .stop = 90}});
    world->quote(0, 99.99);
    CHECK(world->daemon().stop().empty());
    CHECK(venue_orders() == bought_and_stopped);
  }
  SECTION("a stop that is moving arrives, and so does an exit") {
    signal({.enter = true, .stop = 90});
    const bool exits = GENERATE(false, true);
    world->close({{.exit = exits, .stop = 95}});
    CHECK(world->daemon().stop().empty());
    CHECK_THAT(venue_orders(), has(exits ? "MARKET SELL 0.999 FILLED" : "NEW at 95"));
  }
  SECTION("what stays bare is named") {
    world->account->set_fault("refuse_stop", 1);
    signal({.enter = true, .stop = 90});
    CHECK(join(world->daemon().stop()) ==
          "AAA/USDT is left unprotected: no stop rests at the venue");
  }
}

TEST_CASE_METHOD(Guarded, "on a full disk no entry is sent, but stops move and exits go out") {
  stage.pairs = {"AAA/USDT", "BBB/USDT"};
  stage.own["AAA"] = Decimal::from(50);
  begin();
  world->close({{.enter = true, .stop = 90}, {}});
  quote(99.99);
  world->disk = GENERATE(Disk::has_reserve, Disk::full);
  world->close({{.stop = 95}, {.enter = true, .stop = 90}});
  quote(99.99);
  CHECK_THAT(venue_orders(), has("NEW at 95"));
  CHECK_THAT(faults(), has("disk is full"));
  if (GENERATE(false, true)) {
    world->instruct({Instruction::Kind::close, "AAA/USDT"});
    quote(99.99);
  } else {
    signal({.exit = true, .stop = 95});
  }
  CHECK_THAT(venue_orders(), has("MARKET SELL 0.999 FILLED"));
  CHECK(world->ask("allOrders?symbol=BBBUSDT").empty());

  // What was never written is found in the venue's history.
  const bool dies = GENERATE(false, true);
  if (dies) world->kill();
  world->disk = Disk::has_room;
  world->start();
  signal({});
  world->wait(6000);
  CHECK(count("trades") == 1);
  CHECK(faults().empty());
  check_books({}, true);
}

TEST_CASE_METHOD(Guarded, "an addition that is in doubt at a close is not made a second time") {
  signal({.enter = true, .stop = 90});
  world->close({{.add = true, .stop = 90}});
  world->quote(0, 99.99);
  signal({.add = true, .stop = 90});
  quote(99.99);
  CHECK(count("orders WHERE role = 'entry'") == 2);
}

TEST_CASE_METHOD(Guarded, "the default stake leaves room for slippage") {
  stage.terms.stake = 0;
  stage.account.slippage = 0.002;
  begin();
  signal({.enter = true, .stop = 90});
  // 1000 / (100 * 1.01 * 1.001), on the lot.
  CHECK_THAT(venue_orders(), has("MARKET BUY 9.891 FILLED"));
  CHECK(world->engine().state().cash > Decimal());
  check_books();
}

TEST_CASE_METHOD(Guarded, "a fee in BNB is valued at the price of BNB, also after a restart") {
  stage.account = {.taker_fee = Decimal::from(0.005), .fees_in_bnb = true};
  stage.own["BNB"] = Decimal::from(1);
  begin();
  signal({.enter = true, .stop = 90});
  restart();
  signal({.exit = true});
  // Bought at 100 and sold at 99.99, with 0.5% on each.
  CHECK(world->journal().trades().at(0).trade.fees == about(0.5 + 0.49995));
  signal({});
  CHECK(world->engine().state().equity == about(1000 - 0.01 - 0.99995));
}

}  // namespace lockstep::test
