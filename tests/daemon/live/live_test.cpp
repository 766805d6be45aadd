#include "daemon/live/live_fixture.hpp"

namespace lockstep::test {

TEST_CASE("one seed gives one journal") {
  const Life life = live_a_life({1});
  CHECK(life.crashes > 0);
  CHECK(life.acts > 0);
  CHECK(live_a_life({1}).journal == life.journal);
  CHECK(live_a_life({8}).journal != life.journal);
}

TEST_CASE_METHOD(Live, "a stop and a target move together") {
  stage.account.market_stops = GENERATE(true, false);
  begin();
  signal({.enter = true, .stop = 90, .target = 110});
  signal({.stop = 90, .target = 110});
  CHECK(count("orders") == 3);
  signal({.stop = 95, .target = 110});
  const Json open = world->ask("openOrders?symbol=AAAUSDT");
  REQUIRE(open.size() == 2);
  CHECK(open[0].at("orderListId") == open[1].at("orderListId"));
  CHECK(open[0].at("stopPrice") == "95.00000000");
  CHECK(open[0].at("price") == (stage.account.market_stops ? "0.00000000" : "94.05000000"));
  check_books();
}

TEST_CASE_METHOD(Live, "a level that the price has passed is left at market") {
  signal({.enter = true, .stop = 90, .target = 110});
  const bool is_stop = GENERATE(true, false);
  signal({.stop = is_stop ? 101.0 : 90.0, .target = is_stop ? 110.0 : 99.0});
  CHECK_THAT(venue_orders(), has("CANCELED; MARKET SELL 0.999 FILLED"));
  CHECK(world->journal().trades().at(0).trade.reason ==
        (is_stop ? ExitReason::stop : ExitReason::target));
}

TEST_CASE_METHOD(Live, "a stop whose limit the price has jumped over is left at market") {
  stage.account.market_stops = false;
  begin();
  signal({.enter = true, .stop = 90});
  quote(80);
  CHECK(world->journal().trades().at(0).trade.exit_price == 80);
  check_books();
}

TEST_CASE_METHOD(Live, "when the second half of a replacement fails") {
  signal({.enter = true, .stop = 90, .target = 110});
  SECTION("the stop is placed alone, and the daemon watches the target") {
    world->account->inject("refuse_stop");
    signal({.stop = 95, .target = 110});
    CHECK_THAT(venue_orders(), has("CANCELED; STOP_LOSS SELL 0.999 NEW at 95"));
    if (GENERATE(false, true)) {
      world->wait(2000);
      CHECK(world->ask("openOrders?symbol=AAAUSDT").size() == 2);
    }
    quote(111);
    CHECK(world->journal().trades().at(0).trade.reason == ExitReason::target);
  }
  SECTION("again and again, the daemon alerts, watches the stop, and tries on") {
    world->account->set_fault("refuse_stop", 1);
    signal({.stop = 95, .target = 110});
    world->wait(20'000);
    CHECK(count("orders WHERE state = 'rejected'") < 20);
    CHECK(world->engine().protection(0) == Protection::watched);
    CHECK_THAT(join(world->engine().alerts()), has("the daemon watches the price itself"));
    if (GENERATE(true, false)) {
      quote(94);
      CHECK(world->journal().trades().at(0).trade.exit_price == 94);
    } else {
      world->account->clear_faults();
      world->wait(6000);
      CHECK(world->engine().protection(0) == Protection::resting);
    }
    CHECK(world->engine().alerts().empty());
  }
  check_books();
}

TEST_CASE_METHOD(Live, "an order that never arrived is given up only once it no longer can") {
  world->close({{.enter = true}});
  world->weather.drop = 1;
  world->quote(0, 99.99);
  world->weather.drop = 0;
  world->wait(5900);
  CHECK(count("orders WHERE state = 'unknown'") == 1);
  world->wait(1000);
  CHECK(count("orders WHERE state = 'rejected'") == 1);
  quote(99.99);
  CHECK(venue_orders().empty());
}

TEST_CASE_METHOD(Live, "a refused clock or a 429 delays an order, and does not lose it") {
  world->account->inject(GENERATE("clock", "rate_limit"));
  signal({.enter = true, .stop = 90});
  world->wait(3000);
  world->account->clear_faults();
  CHECK(venue_orders() == "MARKET BUY 1 FILLED; STOP_LOSS SELL 0.999 NEW at 90");
}

TEST_CASE_METHOD(Live, "entries leave room in the order limit for their stops") {
  stage.pairs = {"AAA/USDT", "B/USDT", "C/USDT", "D/USDT", "E/USDT", "F/USDT"};
  stage.account.order_limit = 9;
  begin();
  signal({.enter = true, .stop = 90, .target = 110});
  CHECK(count("open_positions") == 3);
  CHECK(count("orders WHERE state = 'open'") == 6);
  world->wait(4000);
  CHECK(count("notices WHERE text LIKE '%429%'") == 0);
}

TEST_CASE_METHOD(Live, "a pair that is halted or delisted alerts, and the others go on") {
  stage.pairs = {"AAA/USDT", "BBB/USDT"};
  begin();
  signal({.enter = true, .stop = 90});
  world->account->set_status(0, GENERATE("HALT", "CANCEL_ONLY", "DELISTED"));
  world->wait(6000);
  CHECK_THAT(world->engine().alerts().at(0), has("AAA/USDT is not trading"));
  signal({.exit = true, .stop = 90});
  signal({.enter = true, .stop = 90});
  CHECK(count("trades WHERE pair = 'BBB/USDT'") == 1);
  CHECK(held(1) == "0.999");
  CHECK(count("order_events JOIN orders o ON o.id = order_id WHERE pair = 'AAA/USDT' AND event = "
              "'cancel_sent'") == 0);
}

TEST_CASE_METHOD(Live, "missing cash blocks entries until it is back, and missing dust does not") {
  stage.instrument.lot = Step::of(0.01);
  begin();
  signal({.enter = true});
  signal({.exit = true});
  quote(99.99);
  world->account->transfer("AAA", Decimal::from(-0.009));
  world->account->transfer("USDT", Decimal::from(-25));
  world->wait(8000);
  CHECK(world->engine().state().pairs[0].dust.is_zero());
  REQUIRE(world->engine().entry_blocks().size() == 1);
  CHECK_THAT(world->engine().entry_blocks()[0], has("lacks 25 USDT"));
  world->account->transfer("USDT", Decimal::from(25));
  world->wait(500);
  CHECK(world->engine().entry_blocks().empty());
}

TEST_CASE_METHOD(Live, "what is left of a position that was partly sold by hand gets its stop") {
  signal({.enter = true, .stop = 90});
  world->kill();
  world->by_hand("DELETE", "openOrders?symbol=AAAUSDT");
  world->by_hand("POST", "order?symbol=AAAUSDT&side=SELL&type=MARKET&quantity=0.4");
  restart();
  CHECK_THAT(venue_orders(), has("STOP_LOSS SELL 0.599 NEW at 90"));
  for (const double slip : {0.0, 3.9956004, 99.99}) {
    CHECK_THROWS_WITH(
        world->instruct({Instruction::Kind::accept_sale, "AAA/USDT", {}, Decimal::from(slip)}),
        has("add --force"));
  }
  world->instruct({Instruction::Kind::accept_sale, "AAA/USDT", {}, Decimal::from(39.956004)});
  CHECK(held() == "0.599");
  check_books();
}

TEST_CASE_METHOD(Live, "an order with the daemon's mark that it does not know blocks entries") {
  const std::string order =
      "order?symbol=AAAUSDT&side=BUY&type=LIMIT&timeInForce=GTC&quantity=0.1&price=80&"
      "newClientOrderId=";
  world->by_hand("POST", order + "ls-other-1");
  world->wait(6000);
  CHECK(world->engine().entry_blocks().empty());
  world->by_hand("POST", order + "ls-bot-77");
  world->wait(6000);
  CHECK_THAT(world->engine().entry_blocks().at(0), has("'ls-bot-77'"));
  CHECK(world->ask("openOrders?symbol=AAAUSDT").size() == 2);
}

TEST_CASE_METHOD(Live, "a sale by hand can be accepted while the user's own coins hide it") {
  stage.own["AAA"] = Decimal::from(50);
  begin();
  signal({.enter = true, .stop = 90, .target = 110});
  world->by_hand("POST", "order?symbol=AAAUSDT&side=SELL&type=MARKET&quantity=0.999");
  const Instruction sale{
      Instruction::Kind::accept_sale, "AAA/USDT", {}, Decimal::from(99.79011999)};
  CHECK_THAT(world->instruct(sale), has("will be booked once"));
  CHECK_THROWS_WITH(world->instruct(sale), has("accepted already"));
  CHECK_THAT(world->engine().alerts().back(), has("a sale by hand is booked once"));
  restart();
  CHECK(count("trades WHERE exit_tag = 'sold by hand'") == 1);
  CHECK(world->ask("openOrders?symbol=AAAUSDT").empty());
  check_books();
}

TEST_CASE_METHOD(Live, "a key of another account is refused before any order is sent") {
  world->account->set_fault("refuse_stop", 1);
  signal({.enter = true, .stop = 90});
  world->kill();
  sim::AccountOptions other = world->stage().account;
  other.uid = 2;
  other.balances["AAA"] = Decimal::from(50);
  world->replace_account(other);
  quote(99.99);
  world->start();
  CHECK_THROWS_WITH(world->wait(500), has("has traded the account 1"));
  world->kill();
  world->wait(500);
  CHECK(venue_orders().empty());
}

TEST_CASE_METHOD(Live,
                 "many stops that move at once are not taken away faster than they can return") {
  for (int pair = 1; pair < 9; ++pair) stage.pairs.push_back(fmt::format("P{}/USDT", pair));
  stage.account.order_limit = 10;
  begin();
  for (int round = 0; round < 3; ++round) {
    signal({.enter = true, .stop = 90, .target = 110});
    world->wait(10'000);
  }
  REQUIRE(count("open_positions") == 9);
  signal({.stop = 95, .target = 110});
  for (int second = 0; second < 30; ++second) {
    CHECK(count("orders WHERE state = 'pending'") == 0);
    world->wait(1000);
  }
  check_books();
}

TEST_CASE_METHOD(Live, "candles that were missed before an entry filled do not move its stop") {
  signal({.enter = true, .limit = 95, .stop = 90});
  world->kill();
  signal({.stop = 104}, 94);
  restart();
  CHECK(venue_orders() == "LIMIT BUY 1.052 FILLED; STOP_LOSS SELL 1.05 NEW at 90");
}

TEST_CASE_METHOD(Live, "a stop that keeps being cancelled at the venue is not placed in a loop") {
  signal({.enter = true, .stop = 90});
  world->account->set_fault("venue_cancel", 1);
  for (int quotes = 0; quotes < 30; ++quotes) quote(99.99, 100);
  CHECK(count("orders WHERE role = 'stop'") == 5);
  CHECK_THAT(world->engine().alerts().at(0), has("keeps ending"));
}

TEST_CASE_METHOD(Live, "on a full disk a stop that a partly filled target has ended is put back") {
  signal({.enter = true, .stop = 90, .target = 110});
  world->disk = Disk::has_reserve;
  world->account->inject("partial_fill");
  world->quote(0, 111);
  quote(99.99);
  CHECK(world->engine().protection(0) == Protection::resting);
  check_books();
}

TEST_CASE_METHOD(Live, "no entry is made whose stop the venue would not take") {
  stage.account.market_stops = false;
  begin();
  signal({.enter = true, .stop = 19});
  CHECK(venue_orders().empty());
  CHECK(count("notices WHERE text LIKE '%takes no stop so far away'") == 1);
  signal({.enter = true, .stop = 21});
  CHECK(world->engine().protection(0) == Protection::resting);
}

TEST_CASE_METHOD(Live, "a stop stays where its successor would be under the venue's minimum") {
  stage.instrument.min_value = 85;
  begin();
  signal({.enter = true, .stop = 90});
  signal({.stop = 80});
  CHECK(venue_orders() == "MARKET BUY 1 FILLED; STOP_LOSS SELL 0.999 NEW at 90");
  signal({.stop = 85.1});
  CHECK_THAT(venue_orders(), has("NEW at 85.1"));
}

TEST_CASE_METHOD(Live, "a position that nothing guards is an alert") {
  const auto alerts = [&] { return join(world->engine().alerts()); };
  SECTION("without a stop") {
    signal({.enter = true});
    CHECK_THAT(alerts(), has("has set no stop"));
  }
  SECTION("until the venue has answered for its stop") {
    signal({.enter = true, .stop = 90});
    world->kill();
    world->start();
    CHECK(world->engine().protection(0) == Protection::unknown);
    CHECK_THAT(alerts(), has("has not said whether"));
    world->wait(4000);
    CHECK(alerts().empty());
  }
}

TEST_CASE_METHOD(Live, "coins that are lost can be written off, and a close keeps its tag") {
  signal({.enter = true, .stop = 90});
  if (GENERATE(true, false)) {
    world->instruct({Instruction::Kind::accept_sale, "AAA/USDT", {}, Decimal(), true});
    world->wait(1000);
    CHECK(world->journal().trades().at(0).trade.profit == about(-100));
  } else {
    world->instruct({Instruction::Kind::close, "AAA/USDT"});
    signal({.exit = true});
    CHECK(world->journal().trades().at(0).exit_tag == "operator");
  }
}

TEST_CASE_METHOD(Live, "an operator's instructions hold through a restart") {
  using Kind = Instruction::Kind;
  stage.pairs = {"AAA/USDT", "BBB/USDT"};
  begin();
  CHECK_THROWS_WITH(world->instruct({Kind::close, "AAA/USDT"}), has("has no position"));
  CHECK_THROWS_WITH(world->instruct({Kind::block, "AAB/USDT"}), has("is not traded here"));
  SECTION("pause") {
    signal({.enter = true, .limit = 95});
    world->instruct({Kind::pause});
    restart();
    signal({.enter = true});
    CHECK(venue_orders() == "LIMIT BUY 1.052 CANCELED");
    world->instruct({Kind::resume});
    restart();
    signal({.enter = true});
    CHECK(count("open_positions") == 2);
  }
  SECTION("block") {
    world->instruct({Kind::block, "aaa/usdt"});
    restart();
    signal({.enter = true});
    CHECK((held(0) == "0" && held(1) == "0.999"));
    world->instruct({Kind::unblock, "AAA/USDT"});
    signal({.enter = true});
    CHECK(held(0) == "0.999");
  }
  SECTION("close and flatten") {
    const Kind kind = GENERATE(Kind::close, Kind::flatten);
    signal({.enter = true, .stop = 90});
    world->weather.cut_off = true;
    world->instruct({kind, "AAA/USDT"});
    world->kill();
    world->weather.cut_off = false;
    restart();
    quote(99.99);
    CHECK(count("trades WHERE exit_tag = 'operator'") == (kind == Kind::close ? 1 : 2));
    signal({.enter = true, .stop = 90});
    CHECK(count("open_positions") == (kind == Kind::close ? 2 : 0));
  }
  check_books();
}

}  // namespace lockstep::test
