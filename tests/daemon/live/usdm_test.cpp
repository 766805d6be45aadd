// Live trading in perpetuals, against the simulated Binance USD-M.
#include "daemon/journal/backup.hpp"
#include "daemon/live/perpetual_fixture.hpp"

namespace lockstep::test {

TEST_CASE_METHOD(OnUsdm, "a perpetual's new stop rests before the old one is cancelled") {
  signal({.stop = 110, .target = 90, .go_short = true});
  std::size_t fewest = open_stops();
  // The daemon dies at one point after another of the move.
  int points_left = GENERATE(range(0, 24));
  world->crashes_here = [&] {
    fewest = std::min(fewest, open_stops());
    return points_left-- == 0;
  };
  signal({.stop = 108, .target = 90});
  world->wait(12'000);
  CHECK(fewest == 1);
  CHECK(open_stops() == 1);
  check_books({108});
}

TEST_CASE_METHOD(OnUsdm, "a perpetual's stop stays until the exit has filled, or is dropped") {
  signal({.enter = true, .stop = 90});
  SECTION("an exit that is refused") {
    refuse({"POST /fapi/v1/order"}, -4131);
    signal({.exit = true, .stop = 90});
    CHECK(open_stops() == 1);
    world->weather.stand_in = nullptr;
    world->wait(6000);
    CHECK(held() == "0");
  }
  SECTION("a stop that the strategy drops") { signal({}); }
  CHECK(open_stops() == 0);
  check_books();
}

TEST_CASE_METHOD(OnUsdm, "no entry is sent while an earlier position's stop is open") {
  signal({.enter = true, .stop = 95});
  refuse({"DELETE /fapi/v1/algoOrder"}, -2011);
  signal({.exit = true});
  if (GENERATE(false, true)) restart();
  signal({.enter = true, .stop = 90});
  world->wait(3000);
  CHECK(orders() == "MARKET BUY 5 FILLED; MARKET SELL 5 FILLED; STOP SELL 5 at 95 NEW");
  world->weather.stand_in = nullptr;
  world->wait(10'000);
  signal({.enter = true, .stop = 90});
  quote(94);
  CHECK(held() == "5");
  check_books();
}

TEST_CASE_METHOD(OnUsdm,
                 "a conditional order that fires and does not fill is followed by an exit") {
  signal({.enter = true, .stop = 90});
  world->account->inject(GENERATE("stop_fails", "stop_expires"));
  world->kill();
  quote(89);
  quote(95);
  restart();
  quote(95);
  CHECK(closed_trade().trade.reason == ExitReason::stop);
  CHECK(closed_trade().trade.exit_price == 95);
  check_books();
}

TEST_CASE_METHOD(OnUsdm, "an addition is not sent after the same quote has fired the stop") {
  signal({.enter = true, .stop = 90});
  world->weather.stream_is_deaf = true;
  signal({.add = true, .stop = 90}, 89);
  CHECK(orders() == "MARKET BUY 5 FILLED; MARKET SELL 5 FILLED; STOP SELL 5 at 90 FINISHED");
  check_books();
}

TEST_CASE_METHOD(OnUsdm, "a refused stop takes its target with it, and is not tried in a loop") {
  refuse({"POST /fapi/v1/algoOrder"}, -4045);
  signal({.enter = true, .stop = 90, .target = 110});
  CHECK(count("orders WHERE role = 'stop'") == 2);
  CHECK(world->engine().protection(0) == Protection::watched);
  quote(89);
  CHECK(closed_trade().trade.reason == ExitReason::stop);
  check_books();
}

TEST_CASE_METHOD(OnUsdm, "funding is booked once, also late and through restarts") {
  signal({.enter = true, .stop = 90});
  const auto settle = [&] { venue().settle_funding(0, {world->forming_candle(), 0.001, 100}); };
  signal({.stop = 90});
  settle();
  world->wait(500);
  CHECK(cash() == "999.5");
  world->kill();
  signal({.stop = 90});
  settle();
  restart();
  restart();
  CHECK(cash() == "999");

  world->account->inject("late_funding");
  world->close({{.exit = true}});
  settle();
  quote(99.99);
  REQUIRE(held() == "0");
  CHECK(cash() == "998.95");
  signal({.stop = 110, .go_short = true});
  restart();
  CHECK(cash() == "998.45");
  CHECK(closed_trade().trade.funding == about(-1.5));
  check_books();
}

TEST_CASE_METHOD(OnUsdm, "what Binance closes by itself is booked as it did it, also afterwards") {
  stage.account.taker_fee = Decimal::from(0.0005);
  stage.terms.margin = GENERATE(MarginMode::isolated, MarginMode::cross);
  begin();
  signal({.enter = true, .stop = 90, .target = 120});
  const bool is_down = GENERATE(false, true);
  if (is_down) world->kill();
  const ExitReason reason =
      GENERATE(ExitReason::liquidation, ExitReason::deleveraging, ExitReason::delisting);
  if (reason == ExitReason::liquidation) venue().liquidate(0);
  if (reason == ExitReason::delisting) venue().set_status(0, "DELISTED");
  if (reason == ExitReason::deleveraging) {
    venue().deleverage(0, 0.4);
    world->wait(1000);
    if (!is_down) CHECK_THAT(orders(), has("STOP SELL 3 at 90 NEW"));
    venue().deleverage(0, 1);
  }
  if (is_down) restart();
  check_books();
  CHECK(closed_trade().trade.reason == reason);
  CHECK(closed_trade().trade.profit == about(std::stod(cash()) - 1000));
  CHECK(count("payments WHERE cause = 'liquidation'") == (reason == ExitReason::liquidation));
}

TEST_CASE_METHOD(OnUsdm, "someone else's position blocks entries, and is left alone") {
  stage.own = {{"USDT", Decimal::from(100)}};
  begin();
  signal({.enter = true, .stop = 90});
  trade_by_hand("BUY", 3);
  world->wait(3000);
  CHECK_THAT(blocks(), has("that is not the daemon's"));
  trade_by_hand("SELL", 1);
  restart();
  CHECK(held() == "5");
  signal({.exit = true});
  CHECK((held() == "0" && at_venue() == "2"));
  trade_by_hand("SELL", 2);
  world->wait(6000);
  CHECK(blocks().empty());
}

TEST_CASE_METHOD(OnUsdm, "a position that the venue's trades do not explain blocks entries") {
  signal({.enter = true});
  world->kill();
  trade_by_hand("SELL", 2);
  world->weather.stand_in = [](const HttpRequest& request) -> std::optional<HttpResponse> {
    if (!request.target.starts_with("/fapi/v1/userTrades")) return std::nullopt;
    return HttpResponse::json(200, "[]");
  };
  restart();
  world->wait(10'000);
  CHECK_THAT(blocks(), has("a position of 3 in AAA/USDT:USDT, and its trades leave the daemon 5"));
  world->weather.stand_in = nullptr;
  world->wait(12'000);
  CHECK((blocks().empty() && held() == "3"));
}

TEST_CASE_METHOD(OnUsdm, "the margin mode and the leverage are verified before each entry") {
  const auto rejections = [&](const std::string& words) {
    return count("order_events WHERE state = 'rejected' AND note LIKE '%" + words + "%'");
  };
  SECTION("a refusal is the reason") {
    refuse({"POST /fapi/v1/leverage"}, -4028);
    signal({.enter = true});
    CHECK(rejections("refuses isolated margin at a leverage of 5") == 1);
    CHECK(orders().empty());
  }
  SECTION("a change that does not show is not trusted") {
    refuse({"POST /fapi/v1/marginType"}, 200, 200);
    signal({.enter = true});
    world->wait(3000);
    CHECK(rejections("still shows cross margin") == 1);
    CHECK(orders().empty());
  }
  SECTION("nothing is changed under a position") {
    signal({.enter = true});
    check_books();
    world->by_hand("POST", "leverage?symbol=AAAUSDT&leverage=7");
    signal({.add = true});
    CHECK(rejections("leverage of 7 at the venue") == 1);
    CHECK(venue().records().holdings.positions[0].leverage == 7);
    CHECK(held() == "5");
  }
}

TEST_CASE_METHOD(OnUsdm, "hedge mode and multi-assets mode are refused by name") {
  const bool is_hedged = GENERATE(true, false);
  stage.account.hedge_mode = is_hedged;
  stage.account.multi_assets = !is_hedged;
  CHECK_THROWS_WITH(begin(), has(is_hedged ? "is in hedge mode" : "is in multi-assets mode"));
  CHECK(world->ask("accountConfig?recvWindow=5000").at("dualSidePosition") == is_hedged);
}

TEST_CASE_METHOD(OnUsdm, "the listenKey is renewed, is replaced once it expires, and is kept") {
  stage.timing.reconcile_every = 20 * millis_per_minute;
  begin();
  std::vector<std::string> calls;
  world->weather.stand_in = [&](const HttpRequest& request) -> std::optional<HttpResponse> {
    if (request.target.starts_with("/fapi/v1/listenKey")) calls.push_back(request.method);
    return std::nullopt;
  };
  world->wait(65 * millis_per_minute);
  CHECK(join(calls) == "PUT, PUT");
  world->account->inject("key_expires");
  signal({.enter = true, .stop = 90});
  world->wait(3000);
  quote(89);
  CHECK(held() == "0");
  world->daemon().stop();
  CHECK(join(calls) == "PUT, PUT, POST");
}

TEST_CASE_METHOD(OnUsdm, "a fee in BNB is valued at its mark price, and leaves the cash alone") {
  const auto edited = [&](const HttpRequest& request, const auto& edit) {
    Json rows = parse_json(venue().answer(request).body);
    edit(rows);
    return HttpResponse::json(200, rows.dump());
  };
  world->weather.stand_in = [&](const HttpRequest& request) -> std::optional<HttpResponse> {
    if (request.target == "/fapi/v1/premiumIndex?symbol=BNBUSDT")
      return HttpResponse::json(200, R"({"markPrice":"600"})");
    if (request.target.starts_with("/fapi/v3/balance")) {
      return edited(request, [](Json& rows) {
        rows.push_back(rows.at(0));
        rows.back().update({{"asset", "BNB"}, {"balance", "1"}});
      });
    }
    if (!request.target.starts_with("/fapi/v1/userTrades")) return std::nullopt;
    return edited(request, [](Json& rows) {
      for (Json& row : rows) row.update({{"commission", "0.001"}, {"commissionAsset", "BNB"}});
    });
  };
  restart();
  world->weather.stream_is_deaf = true;
  signal({.enter = true});
  CHECK(cash() == "1000");
  CHECK(world->engine().state().outside_fees.at("BNB").value == about(0.6));
}

TEST_CASE_METHOD(OnUsdm,
                 "a restored or lost journal adopts the perpetual, its levels and funding") {
  signal({.enter = true, .stop = 90});
  const TemporaryFolder backup;
  back_up(world->journal().folder(), backup.path() / "backup");
  signal({.exit = true});
  signal({});
  signal({.stop = 110, .go_short = true});
  signal({.add = true, .stop = 108, .target = 90});
  venue().settle_funding(0, {world->forming_candle(), 0.001, 100});
  world->kill();
  const bool is_lost = GENERATE(false, true);
  if (is_lost) {
    world->daemon().lose_journal();
  } else {
    world->daemon().put_back(backup.path() / "backup");
  }
  restart();
  quote(99.99, 8000);
  CHECK((held() == "10" && at_venue() == "-10"));
  CHECK(count("payments") == 1);
  check_books({108}, true, is_lost);
}

TEST_CASE_METHOD(OnUsdm, "a new journal adopts an entry that has outlasted its first position") {
  stage.own = {{"USDT", Decimal::from(100)}};
  begin();
  signal({.enter = true, .limit = 98, .stop = 90});
  world->kill();
  world->account->inject("partial_fill");
  world->quote(0, 97.9);
  world->quote(0, 99);
  REQUIRE((at_venue() != "0" && at_venue() != "5"));
  trade_by_hand("SELL", std::stoi(at_venue()));
  const bool fills_more = GENERATE(false, true);
  if (fills_more) world->quote(0, 97.9);
  world->daemon().lose_journal();
  restart();
  restart();
  CHECK(held() == at_venue());
  CHECK((held() != "0") == fills_more);
  CHECK(blocks().empty());
  check_books({}, true, true);
}

TEST_CASE_METHOD(OnUsdm, "a stop that fired before a new journal began is not another daemon's") {
  stage.own = {{"USDT", Decimal::from(100)}};
  begin();
  signal({.enter = true, .stop = 90});
  quote(89);
  world->kill();
  world->daemon().lose_journal();
  restart();
  signal({});
  signal({.enter = true, .stop = 90});
  trade_by_hand("SELL", 2);
  world->wait(3000);
  CHECK(held() == "3");
  CHECK(blocks().empty());
}

TEST_CASE_METHOD(OnUsdm, "two daemons with one mark notice each other at Binance USD-M") {
  signal({.enter = true, .stop = 90});
  const SimulatedDaemon& copy = world->start_copy();
  world->wait(4000);
  signal({.stop = 92});
  CHECK_THAT(blocks(), has("did not send"));
  CHECK_THAT(join(copy.engine().entry_blocks()), has("did not send"));
  signal({.exit = true});
  world->wait(3000);
  CHECK((at_venue() == "0" && held() == "0" && open_stops() == 0));
}

TEST_CASE_METHOD(OnUsdm, "a step of a replay waits until its orders and payments are booked") {
  std::string seen;
  const auto step = [&] {
    world->daemon().when_settled(
        [&] { seen = fmt::format("{} {} {}", held(), open_stops(), cash()); });
    world->wait(1000);
    return std::exchange(seen, {});
  };
  world->close({{.enter = true, .stop = 90}});
  world->quote(0, 99.99);
  CHECK(step() == "5 1 1000");
  world->close({{.stop = 90}});
  venue().settle_funding(0, {world->forming_candle(), 0.001, 100});
  world->quote(0, 89);
  CHECK(step() == "0 0 944.5");
}

}  // namespace lockstep::test
