// What has gone wrong for operators of other bots, against the real engine and a simulated account.
#include "daemon/live/live_fixture.hpp"

namespace lockstep::test {

TEST_CASE_METHOD(Live, "an order whose reply is lost is looked up, and not sent again") {
  const char* fault = GENERATE("lost_reply", "server_error");
  world->weather.stream_is_deaf = true;
  world->account->inject(fault);
  world->account->inject("lag");
  signal({.enter = true, .stop = 90});
  CHECK(count("order_events WHERE state = 'unknown'") == 1);
  world->wait(3000);
  CHECK(venue_orders() == "MARKET BUY 1 FILLED; STOP_LOSS SELL 0.999 NEW at 90");
  check_books();
}

TEST_CASE_METHOD(Live, "no number of network errors ends an order") {
  world->close({{.enter = true, .stop = 90}});
  world->quote(0, 99.99);
  world->weather.cut_off = true;
  world->wait(600'000);
  CHECK(count("orders WHERE state = 'unknown'") == 1);
  CHECK(count("orders") == 1);
  world->weather.cut_off = false;
  world->wait(40'000);
  CHECK(venue_orders() == "MARKET BUY 1 FILLED; STOP_LOSS SELL 0.999 NEW at 90");
  check_books();
}

TEST_CASE_METHOD(Live, "an entry that fills as it is cancelled is a position like any other") {
  signal({.enter = true, .limit = 95, .stop = 90});
  signal({.stop = 90});
  world->account->inject("cancel_race");
  SECTION("with its stop, when it had timed out") {
    signal({.stop = 90});
    CHECK(venue_orders() == "LIMIT BUY 1.052 FILLED; STOP_LOSS SELL 1.05 NEW at 90");
  }
  SECTION("which is sold, when the strategy had asked to leave") {
    signal({.exit = true});
    CHECK(venue_orders() == "LIMIT BUY 1.052 FILLED; MARKET SELL 1.05 FILLED");
  }
  check_books();
}

TEST_CASE_METHOD(Live, "an addition is made once, however many quotes come while it is in doubt") {
  signal({.enter = true});
  world->weather.stream_is_deaf = true;
  world->account->inject("lost_reply");
  world->account->inject("lag");
  signal({.add = true});
  for (int second = 0; second < 5; ++second) quote(99.99, 1000);
  CHECK(venue_orders() == "MARKET BUY 1 FILLED; MARKET BUY 1 FILLED");
  check_books();
}

TEST_CASE_METHOD(Live, "a fill counts whether it comes inside the acknowledgement or ahead of it") {
  if (GENERATE(false, true)) {
    world->weather.stream_is_deaf = true;
  } else {
    world->account->inject("slow_reply");
  }
  world->account->inject("split_fill");
  signal({.enter = true, .stop = 90});
  CHECK(count("fills") > 1);
  CHECK(held() == "0.999");
  CHECK(world->engine().protection(0) == Protection::resting);
}

TEST_CASE_METHOD(Live, "after a restart, an entry that has not filled is no position") {
  signal({.enter = true, .limit = 95, .stop = 90});
  restart();
  CHECK(held() == "0");
  CHECK(venue_orders() == "LIMIT BUY 1.052 NEW");
  check_books();
}

TEST_CASE("a kill at any write or send of a life loses and doubles nothing") {
  const std::uint32_t seed = 3;
  const std::int64_t points =
      live_a_life({.seed = seed, .candles = 6, .crash_at = -1, .has_operator = false}).crash_points;
  REQUIRE(points > 100);
  for (std::int64_t point = 0; point < points; ++point) {
    const Life life =
        live_a_life({.seed = seed, .candles = 6, .crash_at = point, .has_operator = false});
    CAPTURE(point);
    CHECK(life.crashes == 1);
    CHECK_THAT(join(life.faults), Catch::Matchers::Equals(""));
  }
}

TEST_CASE_METHOD(Live, "coins that are gone block entries until an operator says what happened") {
  signal({.enter = true, .stop = 90});
  world->kill();
  world->by_hand("DELETE", "openOrders?symbol=AAAUSDT");
  world->by_hand("POST", "order?symbol=AAAUSDT&side=SELL&type=MARKET&quantity=0.999");
  restart();
  REQUIRE(world->engine().entry_blocks().size() == 1);
  CHECK_THAT(world->engine().entry_blocks()[0],
             has("lacks 0.999 AAA") && has("accept-sale AAA/USDT"));
  signal({.add = true, .stop = 90});
  CHECK(count("fills") == 1);
  CHECK(held() == "0.999");

  // 0.999 at 99.99, less 0.1%
  const Decimal proceeds = Decimal::parse("99.79011999").value();
  world->instruct({Instruction::Kind::accept_sale, "AAA/USDT", std::nullopt, proceeds});
  restart();
  CHECK(world->engine().entry_blocks().empty());
  CHECK(world->journal().trades().at(0).trade.profit == about(99.79011999 - 100));
  CHECK(world->journal().trades().at(0).exit_tag == "sold by hand");
  check_books();
}

TEST_CASE_METHOD(Live, "fills from while it was down are adopted, and once only") {
  signal({.enter = true, .limit = 95, .stop = 90});
  world->account->inject("partial_fill");
  quote(94);
  world->kill();
  quote(94);
  restart();
  CHECK(count("fills") == 2);
  const std::string books = dump(world->journal(), {"orders", "fills"});
  restart();
  CHECK(dump(world->journal(), {"orders", "fills"}) == books);
  check_books();
}

TEST_CASE_METHOD(Live,
                 "the stop and the target rest through a restart, and act without the daemon") {
  signal({.enter = true, .stop = 90, .target = 110});
  restart();
  CHECK(venue_orders() ==
        "MARKET BUY 1 FILLED; STOP_LOSS SELL 0.999 NEW at 90; LIMIT_MAKER SELL 0.999 NEW");
  world->kill();
  const auto [bid, price, reason] = GENERATE(std::tuple(89.0, 89.0, ExitReason::stop),
                                             std::tuple(111.0, 110.0, ExitReason::target));
  quote(bid);
  restart();
  const Trade trade = world->journal().trades().at(0).trade;
  CHECK(trade.reason == reason);
  CHECK(trade.profit == about(0.999 * price * 0.999 - 100));
  check_books();
}

TEST_CASE_METHOD(Live, "each fee is booked in the asset charged, and what is left is sold") {
  const bool in_bnb = GENERATE(false, true);
  stage.account.fees_in_bnb = in_bnb;
  stage.own["BNB"] = Decimal::from(1);
  begin();
  signal({.enter = true});
  signal({.exit = true});
  CHECK(venue_orders() ==
        fmt::format("MARKET BUY 1 FILLED; MARKET SELL {} FILLED", in_bnb ? "1" : "0.999"));
  CHECK(world->engine().state().cash.text() == (in_bnb ? "999.99" : "999.79011999"));
  CHECK(count(in_bnb ? "fills WHERE fee_asset = 'BNB'" : "fills WHERE fee_asset = 'AAA'") ==
        (in_bnb ? 2 : 1));
  CHECK(world->journal().trades().at(0).trade.fees == about(in_bnb ? 0.19999 : 0.19989001));
  check_books();
}

TEST_CASE_METHOD(Live, "dust does not keep a trade open, and goes with a later sale") {
  stage.instrument.lot = Step::of(0.01);
  begin();
  signal({.enter = true});
  signal({.exit = true});
  restart();
  CHECK(world->engine().state().pairs[0].dust.text() == "0.009");
  CHECK(world->journal().trades().at(0).trade.profit ==
        about(0.99 * 99.99 * 0.999 + 0.009 * 99.99 - 100));
  signal({.enter = true});
  restart();
  signal({.exit = true});
  CHECK_THAT(venue_orders(), has("SELL 0.99 FILLED; MARKET BUY 1 FILLED; MARKET SELL 1 FILLED"));
  CHECK(world->engine().state().pairs[0].dust.text() == "0.008");
  check_books();
}

TEST_CASE_METHOD(Live, "an entry is not timed out while what it has bought is too little to sell") {
  stage.terms.stake = 6;
  stage.instrument.min_value = 5.5;
  begin();
  signal({.enter = true, .limit = 95});
  world->account->inject("partial_fill");
  quote(94);
  quote(99.99);
  REQUIRE(world->engine().protection(0) == Protection::too_small);
  for (int candle = 0; candle < 3; ++candle) signal({});
  CHECK(venue_orders() == "LIMIT BUY 0.063 PARTIALLY_FILLED");
  CHECK(world->engine().alerts().size() == 1);

  const std::string stranded = held();
  signal({.exit = true});
  CHECK(venue_orders() == "LIMIT BUY 0.063 CANCELED");
  CHECK_THAT(world->engine().alerts().at(0), has("is left under the venue's minimum"));
  CHECK(count("notices WHERE kind = 'stranded'") == 1);
  CHECK(count("trades") == 1);
  CHECK(world->engine().state().pairs[0].dust.text() == stranded);
  check_books();
}

TEST_CASE_METHOD(Live, "what a stop leaves unsold is sold, in the quantity that is left") {
  signal({.enter = true, .stop = 90, .target = 110});
  world->account->inject("expire");
  quote(89);
  CHECK(count("orders WHERE role = 'stop' AND state = 'cancelled' AND filled != '0'") == 1);
  CHECK(count("orders WHERE state = 'rejected'") == 0);
  CHECK(world->journal().trades().at(0).trade.reason == ExitReason::stop);
  check_books();
}

TEST_CASE_METHOD(Live, "a stream that is open and says nothing is found out and replaced") {
  signal({.enter = true, .stop = 90});
  world->weather.stream_is_deaf = true;
  quote(89);
  CHECK(count("trades") == 0);
  world->wait(6000);
  CHECK(count("trades") == 1);
  CHECK(count("notices WHERE text LIKE '%did not tell of a fill%'") == 1);
  CHECK_FALSE(world->weather.stream_is_deaf);
}

TEST_CASE_METHOD(Live, "missed candles make no late entry, and their exits are carried out") {
  signal({.enter = true, .stop = 90});
  world->kill();
  signal({.exit = true, .stop = 90});
  signal({.enter = true, .add = true, .stop = 90});
  signal({.enter = true, .stop = 90});
  world->wait(7000);
  restart();
  quote(99.99);
  CHECK(venue_orders() ==
        "MARKET BUY 1 FILLED; STOP_LOSS SELL 0.999 CANCELED at 90; MARKET SELL 0.999 FILLED");
}

}  // namespace lockstep::test
