// The journal lacks what the daemon or the operator did at the venue.
#include "daemon/journal/schema.hpp"
#include "daemon/live/adopting_fixture.hpp"

namespace lockstep::test {

TEST_CASE_METHOD(Adopting, "a position that has closed since the backup is not sold again") {
  begin_at(GENERATE("binance", "oanda"));
  signal({.enter = true, .stop = 90});
  take_backup();
  signal({.exit = true, .stop = 90});
  restore();
  CHECK(held() == "0");
  CHECK_THAT(join(world->engine().entry_blocks()), has("backup"));
  world->instruct({Instruction::Kind::resume});
  signal({.exit = true, .stop = 90});
  CHECK(deals() == "+-");
  CHECK(count("trades") == 1);
  check_books({}, true);
}

TEST_CASE_METHOD(Adopting,
                 "a rest that only a higher price made sellable is adopted with its sale") {
  stage.instrument.min_value = 55;
  begin_at("binance");
  signal({.enter = true, .stop = 90});
  take_backup();
  signal({.stop = 150}, 200);
  signal({.halve = true, .stop = 150}, 200);
  signal({.exit = true, .stop = 150}, 200);
  REQUIRE(deals() == "+--");
  world->kill();
  world->daemon().put_back(scratch / "backup");
  world->start();
  // At the backup's last price of 100, the second half is too little to sell.
  world->instruct({Instruction::Kind::close, "AAA/USDT"});
  quote(200, 8000);
  CHECK(count("fills") == 3);
  check_books({}, true);
}

TEST_CASE_METHOD(Adopting, "a position is not written off as dust before the history is read") {
  stage.instrument.min_value = 150;
  stage.terms.stake = 200.2;
  begin_at("binance");
  world->account->inject("expire");
  signal({.enter = true, .stop = 90});
  REQUIRE(venue_orders() == "MARKET BUY 2 EXPIRED");
  take_backup();
  quote(200);
  signal({.exit = true, .stop = 90}, 200);
  REQUIRE(deals() == "+-");
  world->kill();
  world->daemon().put_back(scratch / "backup");
  world->start();
  world->instruct({Instruction::Kind::close, "AAA/USDT"});
  quote(200, 8000);
  CHECK(count("notices WHERE kind = 'stranded'") == 0);
  check_books({}, true);
}

TEST_CASE_METHOD(Adopting, "a position that has opened since the backup is adopted with its stop") {
  begin_at(GENERATE("binance", "oanda"));
  signal({});
  take_backup();
  signal({.enter = true, .stop = 97});
  signal({.halve = true, .stop = 50});
  signal({.stop = 50});
  restore();
  CHECK(stop() == 97);
  CHECK(world->engine().protection(0) == Protection::resting);
  CHECK_THAT(join(world->engine().entry_blocks()), !has("cancel"));
  world->instruct({Instruction::Kind::resume});
  signal({.enter = true, .stop = 50});
  CHECK(deals() == "+-");
  CHECK(stop() == 97);
  check_books({97}, true);
}

TEST_CASE_METHOD(Adopting, "a stop that has moved since the backup is not moved back") {
  begin_at(GENERATE("binance", "oanda"));
  signal({.enter = true, .stop = 90});
  take_backup();
  quote(103);
  signal({.stop = 50});
  REQUIRE(stop() == 98.88);
  world->feed_is_silent = true;
  restore();
  CHECK(stop() == 98.88);
  world->feed_is_silent = false;
  quote(98);
  CHECK(count("trades WHERE exit_reason = 'stop'") == 1);
  check_books({}, true);
}

TEST_CASE_METHOD(Adopting, "a target that was dropped since the backup does not come back") {
  begin_at(GENERATE("binance", "oanda"));
  signal({.enter = true, .stop = 90, .target = 101});
  take_backup();
  signal({.stop = 90});
  quote(102);
  restore();
  CHECK(deals() == "+");
}

TEST_CASE_METHOD(Adopting, "a new journal adopts the open position, and no earlier trade") {
  begin_at(GENERATE("binance", "oanda"));
  signal({.enter = true, .stop = 90});
  signal({.exit = true}, 105);
  quote(99.99);
  const bool is_held = GENERATE(true, false);
  signal({.enter = is_held, .stop = 97});
  // The signal is then older than the warm-up.
  for (int candle = 0; candle < 5; ++candle) signal({.stop = 50});
  lose_journal();
  CHECK(count("trades") == 0);
  CHECK(count("open_positions") == (is_held ? 1 : 0));
  if (!is_held) CHECK(world->engine().state().cash == Decimal::from(1000));
  signal({.enter = true, .stop = 96.5});
  CHECK(deals() == "+-+");
  CHECK(stop() == (is_held ? 97 : 96.5));
  CHECK_FALSE(world->engine().state().pairs[0].plan.inherits_stop);
  signal({.exit = true});
  CHECK(record().faults.empty());
  check_books({}, true, true);
  const Json evaluation = world->evaluate({.compute = {.threads = 1}}, {});
  CHECK(evaluation["decisions"]["mismatches"] == 0);
  CHECK(evaluation["alignment"]["causes"]["unexplained"] == Approx(0).margin(1e-6));
}

TEST_CASE_METHOD(Adopting,
                 "a new journal finds the signal of a position whose first trade has closed") {
  begin_at("oanda");
  signal({.enter = true, .stop = 90});
  signal({.add = true, .stop = 99});
  signal({.halve = true, .stop = 99});
  signal({.halve = true, .stop = 99});
  const double before = stop();
  lose_journal();
  signal({.stop = 50});
  CHECK(stop() == before);
}

TEST_CASE_METHOD(Adopting, "an exit that a full disk kept from the journal is not made again") {
  begin_at("binance");
  signal({.enter = true, .stop = 90});
  world->disk = Disk::full;
  world->weather.stand_in = [&](const HttpRequest& request) -> std::optional<HttpResponse> {
    if (request.method == "POST") world->account->inject("lag");
    return std::nullopt;
  };
  world->instruct({Instruction::Kind::close, "AAA/USDT"});
  world->wait(200);
  REQUIRE(held() == "0");
  world->kill();
  world->disk = Disk::has_room;
  world->weather = {};
  world->start();
  quote(99.99, 8000);
  CHECK(deals() == "+-");
  CHECK(record().faults.empty());
  CHECK(held() == "0");
}

TEST_CASE_METHOD(Adopting, "a partial exit is adopted while the stop for the rest still rests") {
  begin_at("binance");
  signal({.enter = true, .stop = 90, .target = 120});
  // The first try is lost, so the journal has the smaller stop before the sale is made.
  bool is_first = true;
  world->weather.stand_in = [&](const HttpRequest& request) -> std::optional<HttpResponse> {
    if (request.target.find("MARKET") == std::string::npos) return std::nullopt;
    if (std::exchange(is_first, false)) return HttpResponse{502, "<html>"};
    world->account->inject("lag");
    return std::nullopt;
  };
  signal({.halve = true, .stop = 90, .target = 120});
  const auto await_sale = [&] {
    for (int step = 0; step < 100 && held() != "0.5"; ++step) world->wait(50);
    REQUIRE(held() == "0.5");
    world->weather = {};
  };
  SECTION("from a backup") {
    take_backup();
    await_sale();
    restore();
  }
  SECTION("from a backup, once the history can be read") {
    take_backup();
    await_sale();
    lose_requests("allOrders");
    restore();
    quote(99.99, 20000);
    world->weather = {};
  }
  SECTION("after a full disk, while the history lags") {
    world->disk = Disk::full;
    await_sale();
    world->kill();
    world->disk = Disk::has_room;
    world->start();
  }
  quote(99.99, 12000);
  CHECK(held() == "0.5");
  CHECK_THAT(venue_orders(),
             Catch::Matchers::EndsWith("LIMIT_MAKER SELL 0.5 NEW; MARKET SELL 0.499 FILLED"));
  CHECK(world->engine().alerts().empty());
  signal({.exit = true});
  CHECK(deals() == "+--");
  check_books({}, true);
}

TEST_CASE_METHOD(Adopting, "a lost journal's stop is adopted where a partial exit took the dust") {
  begin_at("binance");
  const OrderMark mark = world->engine().mark();
  come_back([&](SimulatedDaemon& daemon) {
    OrderId id = 0;
    const auto send = [&](Purpose purpose, const std::string& order) {
      world->by_hand("POST", "order?symbol=AAAUSDT&" + order +
                                 "&newClientOrderId=" + mark.client_id(++id, purpose));
    };
    // It brings 1.4985, and an earlier position had left 0.0005.
    send(Purpose::opening, "side=BUY&type=MARKET&quantity=1.5");
    send(Purpose::stop, "side=SELL&type=STOP_LOSS&stopPrice=90&quantity=0.75");
    send(Purpose::exit, "side=SELL&type=MARKET&quantity=0.749");
    daemon.lose_journal();
  });
  CHECK(held() == "0.75");
  CHECK_THAT(join(world->engine().entry_blocks()), Catch::Matchers::Equals(""));
}

TEST_CASE("orders are adopted in lives whose timing is rare") {
  // In the first, one leg of a replaced list is heard of before the other. In the second, an exit
  // takes an earlier position's dust while the entry is still filling. In the third, a partial exit
  // is decided again before the additions that the backup lacks are known.
  const std::uint32_t seed = GENERATE(18'011'988, 20'016'099, 21'018'886);
  CHECK_THAT(join(live_a_life({.seed = seed}).faults), Catch::Matchers::Equals(""));
}

TEST_CASE_METHOD(Adopting, "no order rests on coins that may have been sold by hand") {
  begin_at("binance");
  signal({.enter = true, .stop = 90});
  come_back([&](SimulatedDaemon& /*daemon*/) {
    world->by_hand("DELETE", "openOrders?symbol=AAAUSDT");
    sell_by_hand("0.999&newClientOrderId=mine");
  });
  restart();
  CHECK(world->ask("openOrders?symbol=AAAUSDT").empty());
  CHECK_THAT(join(world->engine().entry_blocks()),
             has("0.999 AAA of the position in AAA/USDT may have been sold"));
  SECTION("they were the position's") {
    world->instruct({Instruction::Kind::accept_sale, "AAA/USDT", {}, Decimal::from(99.79011999)});
    CHECK(held() == "0");
    check_books();
  }
  SECTION("they were the operator's own") {
    world->instruct({Instruction::Kind::resume});
    restart();
    CHECK(world->engine().protection(0) == Protection::resting);
  }
  SECTION("a new journal does not adopt them") {
    lose_journal();
    CHECK(held() == "0");
  }
  CHECK(world->engine().entry_blocks().empty());
}

TEST_CASE_METHOD(Adopting,
                 "the half that a smaller stop left free is not sold after a sale by hand") {
  begin_to_halve();
  const bool stop_fills = GENERATE(false, true);
  come_back([&](SimulatedDaemon& /*daemon*/) {
    sell_by_hand("0.499");
    if (stop_fills) quote(89);
  });
  quote(99.99, 12000);
  const std::string before = venue_orders();
  CHECK_THAT(before, Catch::Matchers::EndsWith("at 95.99; MARKET SELL 0.499 FILLED"));
  CHECK_THAT(join(world->engine().entry_blocks()), has("0.499 AAA of the position"));
  world->instruct({Instruction::Kind::accept_sale, "AAA/USDT", {}, Decimal::from(49.84511499)});
  restart();
  CHECK(held() == (stop_fills ? "0" : "0.5"));
  CHECK(venue_orders() == before);
  CHECK_THAT(join(world->engine().entry_blocks()), Catch::Matchers::Equals(""));
}

TEST_CASE_METHOD(Adopting, "a sale by hand beside a stop on the whole position is the operator's") {
  begin_at("binance");
  signal({.enter = true, .stop = 90});
  take_backup();
  const bool is_halved = GENERATE(false, true);
  sell_by_hand("3");
  if (is_halved) signal({.halve = true, .stop = 90});
  sell_by_hand("2");
  restore();
  CHECK(doubted() == "0");
  CHECK(held() == (is_halved ? "0.5" : "0.999"));
  CHECK(world->engine().protection(0) == Protection::resting);
}

TEST_CASE_METHOD(Adopting, "an entry that filled unseen gets no stop if it was then sold by hand") {
  begin_at("binance");
  signal({.enter = true, .limit = 99, .stop = 90});
  const bool sells_first = GENERATE(false, true);
  come_back([&](SimulatedDaemon& /*daemon*/) {
    if (sells_first) sell_by_hand("1");
    quote(99.5);
    quote(98.5);
    if (!sells_first) sell_by_hand("1");
  });
  CHECK(held() != "0");
  CHECK(record().stops.size() == (sells_first ? 1 : 0));
  CHECK(world->engine().entry_blocks().empty() == sells_first);
}

TEST_CASE_METHOD(Adopting, "a sale by hand before an unanswered entry is the operator's") {
  begin_at("binance");
  sell_by_hand("3");
  die_unanswered({.enter = true, .stop = 90});
  come_back([](SimulatedDaemon& /*daemon*/) {});
  CHECK(doubted() == "0");
  CHECK_THAT(venue_orders(), Catch::Matchers::EndsWith("STOP_LOSS SELL 0.999 NEW at 90"));
}

TEST_CASE_METHOD(Adopting, "a second sale by hand adds to the coins in doubt") {
  begin_at("binance");
  signal({.enter = true, .stop = 90});
  come_back([&](SimulatedDaemon& /*daemon*/) {
    world->by_hand("DELETE", "openOrders?symbol=AAAUSDT");
    sell_by_hand("0.4");
  });
  REQUIRE(doubted() == "0.4");
  const bool cancels_stop = GENERATE(false, true);
  come_back([&](SimulatedDaemon& /*daemon*/) {
    if (cancels_stop) world->by_hand("DELETE", "openOrders?symbol=AAAUSDT");
    sell_by_hand("0.2");
  });
  CHECK(doubted() == (cancels_stop ? "0.6" : "0.4"));
  CHECK_THAT(venue_orders(), has(cancels_stop ? "SELL 0.399 NEW" : "SELL 0.599 NEW"));
}

TEST_CASE_METHOD(Adopting, "a sale by hand that is read twice is doubted once") {
  begin_to_halve();
  come_back([&](SimulatedDaemon& /*daemon*/) { sell_by_hand("0.2"); });
  REQUIRE(doubted() == "0.2");
  restart();
  CHECK(doubted() == "0.2");
}

TEST_CASE_METHOD(Adopting, "what an entry bought after a sale by hand is not in doubt") {
  begin_to_fill();
  sell_by_hand("3");
  come_back([&](SimulatedDaemon& /*daemon*/) { quote(98.5); });
  CHECK(doubted() == "0");
  CHECK_THAT(venue_orders(), Catch::Matchers::EndsWith("STOP_LOSS SELL 1.008 NEW at 90"));
}

TEST_CASE_METHOD(Adopting, "the fee of an entry that the backup lacks is not taken for a sale") {
  begin_at("binance");
  signal({.enter = true, .limit = 99, .stop = 90});
  take_backup();
  quote(98.5);
  sell_by_hand("3");
  restore();
  CHECK(doubted() == "0");
  CHECK(world->engine().protection(0) == Protection::resting);
}

TEST_CASE_METHOD(Adopting, "an addition that filled unseen is not sold after a sale by hand") {
  begin_at("binance");
  signal({.enter = true, .stop = 90});
  die_unanswered({.add = true, .stop = 90});
  const bool has_history = GENERATE(true, false);
  come_back([&](SimulatedDaemon& /*daemon*/) {
    sell_by_hand("0.998");
    if (!has_history) lose_requests("allOrders");
  });
  quote(99.99, 12000);
  world->instruct({Instruction::Kind::close, "AAA/USDT"});
  quote(99.99, 12000);
  CHECK_THAT(venue_orders(), Catch::Matchers::EndsWith(has_history ? "MARKET SELL 1 FILLED"
                                                                   : "MARKET SELL 0.999 FILLED"));
  CHECK(doubted() == (has_history ? "0.998" : "0.999"));
}

TEST_CASE_METHOD(Adopting, "a sale by hand beside a smaller stop is booked before the next entry") {
  begin_to_halve();
  come_back([&](SimulatedDaemon& /*daemon*/) {
    take_backup();
    sell_by_hand("0.499");
  });
  quote(99.99, 12000);
  world->instruct({Instruction::Kind::accept_sale, "AAA/USDT", {}, Decimal::from(49.84511499)});
  signal({.exit = true, .stop = 90});
  signal({.enter = true, .stop = 90});
  const std::string before = held();
  restore();
  CHECK(count("trades") == 1);
  CHECK(held() == before);
  CHECK(doubted() == "0");
}

TEST_CASE_METHOD(Adopting, "a sale by hand that the lost journal had accepted is not undone") {
  begin_at("binance");
  signal({.enter = true, .stop = 97});
  take_backup();
  come_back([&](SimulatedDaemon& /*daemon*/) {
    world->by_hand("DELETE", "openOrders?symbol=AAAUSDT");
    sell_by_hand("0.4");
  });
  world->instruct({Instruction::Kind::accept_sale, "AAA/USDT", {}, Decimal::from(39.956004)});
  quote(99.99);
  const int later = GENERATE(range(0, 3));
  if (later == 0) sell_by_hand("3");
  if (later >= 1) signal({.exit = true});
  if (later == 2) signal({.enter = true, .stop = 96});
  const std::string before = venue_orders();
  const std::string was_held = held();
  if (GENERATE(true, false)) {
    restore();
    CHECK(count("orders WHERE tag = 'sold by hand' AND filled = '0.4'") == 1);
    CHECK(doubted() == "0");
    world->instruct({Instruction::Kind::resume});
  } else {
    lose_journal();
  }
  signal({.stop = 50});
  CHECK(held() == was_held);
  CHECK(venue_orders() == before);
  CHECK_THAT(join(world->engine().entry_blocks()), Catch::Matchers::Equals(""));
}

TEST_CASE_METHOD(Adopting,
                 "orders with the ids of journal format 2 are adopted, or block entries") {
  begin_at("binance");
  take_backup();
  const bool is_restored = GENERATE(true, false);
  come_back([&](SimulatedDaemon& daemon) {
    world->by_hand(
        "POST",
        "order?symbol=AAAUSDT&side=BUY&type=MARKET&quantity=1&newClientOrderId=ls-bot-1-65920080");
    world->by_hand("POST",
                   "order?symbol=AAAUSDT&side=SELL&type=STOP_LOSS&stopPrice=90&quantity=0.999&"
                   "newClientOrderId=ls-bot-2-65920080");
    if (is_restored) {
      daemon.put_back(scratch / "backup");
    } else {
      daemon.lose_journal();
    }
  });
  CHECK(held() == (is_restored ? "0.999" : "0"));
  CHECK_THAT(join(world->engine().entry_blocks()),
             has(is_restored ? "backup" : "an older Lockstep's"));
  CHECK(stop() == 90);
}

}  // namespace lockstep::test
