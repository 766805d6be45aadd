// Live trading in perpetuals while a part of Binance USD-M fails, lags or closes.
#include "daemon/live/perpetual_fixture.hpp"

namespace lockstep::test {

TEST_CASE_METHOD(OnUsdm, "a perpetual leaves at market when its stop is overdue") {
  const bool goes_short = GENERATE(false, true);
  const double side = goes_short ? -1 : 1;
  const double stop = 100 - side * 10;
  SECTION("the stop rests and does not fire") { world->account->set_fault("stop_stalls", 1); }
  SECTION("every stop is lost") { refuse({"POST /fapi/v1/algoOrder"}, -1001, 503); }
  SECTION("nothing can be learnt of any stop") {
    refuse(
        {"POST /fapi/v1/algoOrder", "GET /fapi/v1/algoOrder", "GET /fapi/v1/openAlgoOrders?symbol"},
        -1001, 503);
  }
  signal({.enter = !goes_short, .stop = stop, .target = 100 + side * 10, .go_short = goes_short});
  // A quote with only one side at the stop need not lead to a trade there.
  world->quote(0, stop - (goes_short ? 0.5 : 0.01), stop + (goes_short ? 0.01 : 0.5));
  world->wait(2500);
  REQUIRE(held() == "5");
  quote(stop - side, 2600);
  CHECK((held() == "0" && at_venue() == "0"));
  CHECK(closed_trade().trade.reason == ExitReason::stop);
  world->weather.stand_in = nullptr;
  world->wait(8000);
  CHECK(open_stops() == 0);
}

TEST_CASE_METHOD(OnUsdm, "a perpetual's exit does not wait to hear of its stop") {
  refuse({"POST /fapi/v1/algoOrder", "GET /fapi/v1/algoOrder", "GET /fapi/v1/openAlgoOrders"},
         -1001, 503);
  signal({.enter = true, .stop = 90, .target = 110});
  signal({.exit = true, .stop = 90});
  CHECK((held() == "0" && at_venue() == "0"));
}

TEST_CASE_METHOD(OnUsdm, "a refused exit is tried again while the account cannot be read") {
  signal({.enter = true, .stop = 90});
  refuse({"POST /fapi/v1/order", "GET /fapi/v3/balance"}, -4131);
  signal({.exit = true, .stop = 90});
  world->wait(20'000);
  CHECK(count("orders WHERE role = 'exit'") == 5);
  CHECK(open_stops() == 1);
  refuse({"GET /fapi/v3/balance"}, -4131);
  world->wait(5500);
  CHECK(at_venue() == "0");
}

TEST_CASE_METHOD(OnUsdm, "an entry that was given up as lost gets its stop when its fill shows") {
  const bool stays_hidden = GENERATE(false, true);
  const bool is_sent_again = GENERATE(false, true);
  // The first entry is carried out, and neither its reply, the stream nor a query tells of it.
  bool is_first = true;
  bool hides_trades = true;
  world->weather.stream_is_deaf = true;
  world->weather.stand_in = [&](const HttpRequest& request) -> std::optional<HttpResponse> {
    const std::string call = request.method + " " + request.target;
    if (call.starts_with("POST /fapi/v1/order") && std::exchange(is_first, false)) {
      venue().answer(request);
      return HttpResponse::json(503, R"({"code":-1007,"msg":"Timeout."})");
    }
    if (call.starts_with("GET /fapi/v1/order") && (hides_trades || stays_hidden))
      return HttpResponse::json(400, R"({"code":-2013,"msg":"Order does not exist."})");
    if (hides_trades && (call.starts_with("GET /fapi/v1/userTrades") ||
                         call.starts_with("GET /fapi/v3/positionRisk")))
      return HttpResponse::json(200, "[]");
    return std::nullopt;
  };
  signal({.enter = true, .stop = 90});
  world->wait(7000);
  REQUIRE(count("orders WHERE state = 'rejected'") == 1);
  REQUIRE((held() == "0" && at_venue() == "5"));
  if (is_sent_again) signal({.enter = true, .stop = 90});
  // Only its name can tell a later run whose the order is.
  int writes_left = stays_hidden ? -1 : GENERATE(-1, 0, 1, 2, 3, 4);
  if (writes_left == 0) restart();
  // The daemon also dies at one point after another from the journalling of the trade on.
  world->crashes_here = [&] {
    const bool has_read = count("checkpoint WHERE bookmark LIKE '%\"opened\"%'") > 0;
    return has_read && --writes_left == 0;
  };
  hides_trades = false;
  world->wait(30'000);
  const std::string all = is_sent_again ? "10" : "5";
  CHECK((held() == all && at_venue() == all));
  CHECK_THAT(orders(), has("STOP SELL " + all + " at 90 NEW"));
  CAPTURE(stays_hidden, is_sent_again, writes_left);
  CHECK_THAT(blocks(), Catch::Matchers::Equals(""));
  world->weather.stand_in = nullptr;
  world->crashes_here = [] { return false; };
  restart();
  quote(89, 4000);
  CHECK((held() == "0" && at_venue() == "0"));
  CHECK(cash() == venue().records().holdings.wallet.text());
}

TEST_CASE_METHOD(OnUsdm, "a limit entry that was given up as lost is cancelled when it shows") {
  bool is_hidden = true;
  world->weather.stream_is_deaf = true;
  world->weather.stand_in = [&](const HttpRequest& request) -> std::optional<HttpResponse> {
    if (is_hidden && request.target.starts_with("/fapi/v1/openOrders"))
      return HttpResponse::json(200, "[]");
    if (!is_hidden || !request.target.starts_with("/fapi/v1/order")) return std::nullopt;
    if (request.method == "GET") return HttpResponse::json(400, R"({"code":-2013,"msg":"No."})");
    venue().answer(request);
    return HttpResponse::json(503, R"({"code":-1007,"msg":"Timeout."})");
  };
  signal({.enter = true, .limit = 98, .stop = 90});
  world->wait(7000);
  REQUIRE(count("orders WHERE state = 'rejected'") == 1);
  if (GENERATE(false, true)) restart();
  is_hidden = false;
  world->wait(6000);
  CHECK(orders() == "LIMIT BUY 5 CANCELED");
}

TEST_CASE_METHOD(OnUsdm, "a delisting is booked from the income when its trades are hidden") {
  stage.account.taker_fee = Decimal::from(0.0005);
  begin();
  signal({.stop = 110, .target = 80, .go_short = true});
  quote(96.99);
  const bool is_down = GENERATE(false, true);
  if (is_down) world->kill();
  refuse({"GET /fapi/v1/userTrades", "GET /fapi/v1/order"}, GENERATE(-1121, -1122));
  venue().set_status(0, "DELISTED");
  if (is_down) restart();
  world->wait(15'000);
  REQUIRE(held() == "0");
  CHECK(closed_trade().trade.reason == ExitReason::delisting);
  CHECK(closed_trade().trade.exit_price == about(96.995));
  CHECK(blocks().empty());
  world->weather.stand_in = nullptr;
  restart();
  CHECK(cash() == venue().records().holdings.wallet.text());
  check_books();
}

TEST_CASE_METHOD(OnUsdm, "a delisting waits for the income that tells its profit") {
  signal({.enter = true, .stop = 90});
  quote(96.99);
  refuse({"GET /fapi/v1/userTrades"}, -1121);
  const auto hide_trades = world->weather.stand_in;
  world->weather.stand_in = [&](const HttpRequest& request) -> std::optional<HttpResponse> {
    if (request.target.starts_with("/fapi/v1/income")) return HttpResponse::json(200, "[]");
    return hide_trades(request);
  };
  venue().set_status(0, "DELISTED");
  world->wait(30'000);
  CHECK(held() == "5");
  world->weather.stand_in = hide_trades;
  world->wait(10'000);
  CHECK((held() == "0" && cash() == "984.975"));
}

TEST_CASE_METHOD(OnUsdm, "the price of an adopted fill does not make a trailed stop overdue") {
  signal({.enter = true, .stop = 90});
  quote(120);
  signal({.stop = 110}, 120);
  world->kill();
  world->daemon().lose_journal();
  world->feed_is_silent = true;
  restart();
  world->wait(8000);
  CHECK((held() == "5" && at_venue() == "5"));
}

TEST_CASE_METHOD(OnUsdm, "a pair whose delisting is announced gets no more entries") {
  venue().announce_delisting(0, world->forming_candle() + 48 * millis_per_hour);
  world->wait(6000);
  signal({.enter = true, .stop = 90});
  CHECK(orders().empty());
  CHECK_THAT(join(world->engine().alerts()), has("will delist AAA/USDT:USDT"));
}

TEST_CASE_METHOD(OnUsdm, "a pair whose trades cannot be read holds up no funding") {
  stage.pairs.emplace_back("BBB/USDT:USDT");
  begin();
  signal({.enter = true, .stop = 90});
  world->weather.stand_in = [](const HttpRequest& request) -> std::optional<HttpResponse> {
    if (!request.target.starts_with("/fapi/v1/userTrades") ||
        request.target.find("BBBUSDT") == std::string::npos)
      return std::nullopt;
    return HttpResponse::json(400, R"({"code":-1000,"msg":"Unknown."})");
  };
  world->wait(8000);
  signal({.stop = 90});
  venue().settle_funding(0, {world->forming_candle(), 0.001, 100});
  world->wait(1000);
  CHECK(cash() == "999.5");
}

TEST_CASE_METHOD(OnUsdm, "funding that trickles in does not use up the request weight") {
  signal({.enter = true, .stop = 90});
  signal({.stop = 90});
  int readings = 0;
  world->weather.stand_in = [&](const HttpRequest& request) -> std::optional<HttpResponse> {
    readings += request.target.starts_with("/fapi/v1/income") ? 1 : 0;
    return std::nullopt;
  };
  for (int payment = 0; payment < 50; ++payment) {
    venue().settle_funding(0, {world->forming_candle(), 0.001, 100});
    world->wait(100);
  }
  world->wait(2500);
  CHECK(cash() == "975");
  CHECK(readings < 10);
}

TEST_CASE_METHOD(OnUsdm, "funding that is dated late goes to the trade that a reversal closed") {
  signal({.enter = true, .stop = 90});
  world->account->inject("late_funding");
  world->close({{.stop = 110, .go_short = true}});
  venue().settle_funding(0, {world->forming_candle(), 0.001, 100});
  for (int quotes = 0; quotes < 16; ++quotes) quote(99.99);
  REQUIRE(at_venue() == "-5");
  CHECK(closed_trade().trade.funding == about(-0.5));
}

TEST_CASE_METHOD(OnUsdm, "an alert says when funding brings the liquidation before the stop") {
  signal({.enter = true, .stop = 82});
  signal({.stop = 82});
  CHECK(world->engine().alerts().empty());
  venue().settle_funding(0, {world->forming_candle(), 0.03, 100});
  world->wait(2000);
  CHECK_THAT(join(world->engine().alerts()), has("comes before its stop at 82"));
  CHECK(count("notices WHERE text LIKE '%comes before its stop%'") == 1);
}

}  // namespace lockstep::test
