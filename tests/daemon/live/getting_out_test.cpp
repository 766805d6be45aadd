// A position can be guarded and left promptly, whatever becomes of a request or the order limit.
#include "daemon/live/live_fixture.hpp"

namespace lockstep::test {
namespace {

/// With the default timing, and with coins of the operator's that a second sale would take.
struct Holder : Live {
  const std::string guarded = "MARKET BUY 1 FILLED; STOP_LOSS SELL 0.999 NEW at 90";
  const std::string left =
      "MARKET BUY 1 FILLED; STOP_LOSS SELL 0.999 CANCELED at 90; MARKET SELL 0.999 FILLED";

  Holder() {
    stage.own["AAA"] = Decimal::from(50);
    stage.timing = {};
    begin();
  }

  /// The next request with these words gets this reply, and does not reach the venue.
  void lose(const std::string& words, const HttpResponse& reply) const {
    world->weather.stand_in = [words,
                               next = std::optional(reply)](const HttpRequest& request) mutable {
      return request.target.find(words) == std::string::npos ? std::nullopt
                                                             : std::exchange(next, {});
    };
  }
  void close() const { world->instruct({Instruction::Kind::close, "AAA/USDT"}); }
  bool is_guarded() const { return world->engine().protection(0) == Protection::resting; }
  /// In simulated time, and at most a minute.
  Millis time_until(const std::function<bool()>& is_so) const {
    Millis waited = 0;
    for (; waited < millis_per_minute && !is_so(); waited += 50) world->wait(50);
    return waited;
  }
  Millis time_to_guard() const {
    return time_until([this] { return is_guarded(); });
  }
  Millis time_to_leave() const {
    return time_until([this] { return held() == "0"; });
  }
  void enter(double target = 0) const {
    world->close({{.enter = true, .stop = 90, .target = target}});
    world->quote(0, 99.99);
  }

  static HttpResponse busy() { return {503, R"({"code":-1008,"msg":"Server is overloaded."})"}; }
  static HttpResponse bad_gateway() { return {502, "<html>"}; }
  static HttpResponse silence() {
    HttpResponse reply = bad_gateway();
    reply.delay = std::chrono::hours(1);
    return reply;
  }
};

}  // namespace

TEST_CASE_METHOD(Holder, "a stop whose request is lost rests within two seconds") {
  const auto [reply, most] =
      GENERATE(std::pair(busy(), 300), std::pair(bad_gateway(), 2000), std::pair(silence(), 2000));
  const double target = GENERATE(0.0, 110.0);
  CAPTURE(reply.status, target);
  lose("STOP_LOSS", reply);
  enter(target);
  CHECK(time_to_guard() <= most);
  world->wait(25'000);
  CHECK(venue_orders() == guarded + (target > 0 ? "; LIMIT_MAKER SELL 0.999 NEW" : ""));
  check_books();
}

TEST_CASE_METHOD(Holder, "a position whose stop's fate is unknown can be closed at once") {
  lose("STOP_LOSS", GENERATE(busy(), bad_gateway()));
  enter();
  world->wait(100);
  close();
  CHECK(time_to_leave() <= 2000);
  check_books();
}

TEST_CASE_METHOD(Holder, "an exit whose request is lost is made again within two seconds") {
  signal({.enter = true, .stop = 90});
  lose("MARKET", GENERATE(busy(), bad_gateway()));
  close();
  CHECK(time_to_leave() <= 2000);
  CHECK(venue_orders() == left);
  check_books();
}

TEST_CASE_METHOD(Holder, "an exit that may yet reach the matching engine is waited for longer") {
  signal({.enter = true, .stop = 90});
  const auto [reply, soonest] =
      GENERATE(std::pair(silence(), 4500),
               std::pair(HttpResponse{504, R"({"code":-1007,"msg":"Timeout."})"}, 5500));
  lose("MARKET", reply);
  close();
  const Millis time = time_to_leave();
  CHECK((time >= soonest && time <= soonest + 500));
  CHECK(venue_orders() == left);
}

TEST_CASE_METHOD(Holder, "an exit does not wait long for the reply to a cancellation") {
  signal({.enter = true, .stop = 90});
  lose("/order?symbol", silence());
  close();
  CHECK(time_to_leave() <= 1900);
  CHECK(venue_orders() == left);
}

TEST_CASE_METHOD(Holder, "an exit that has filled unseen is not made again") {
  signal({.enter = true, .stop = 90});
  world->weather.stream_is_deaf = true;
  // With no stream, queries may lag for much longer.
  const bool has_stream = GENERATE(true, false);
  bool hides = !has_stream;
  world->weather.stand_in = [&](const HttpRequest& request) -> std::optional<HttpResponse> {
    if (request.target.find("MARKET") != std::string::npos) {
      world->account->inject("lag");
      world->account->inject("lost_reply");
      if (!has_stream) world->account->set_fault("cut_user_stream", 1);
    }
    if (!hides || request.method != "GET" || !request.target.starts_with("/api/v3/order?"))
      return {};
    return HttpResponse{400, R"({"code":-2013,"msg":"Order does not exist."})"};
  };
  close();
  world->wait(4900);
  hides = false;
  world->account->clear_faults();
  world->wait(10'000);
  CHECK(venue_orders() == left);
  check_books();
}

TEST_CASE_METHOD(Holder, "a stop that has filled unseen is not followed by a sale") {
  world->weather.stream_is_deaf = true;
  bool is_first = true;
  world->weather.stand_in = [&](const HttpRequest& request) -> std::optional<HttpResponse> {
    if (request.target.find("STOP_LOSS") == std::string::npos || !std::exchange(is_first, false))
      return {};
    world->account->set_fault("lag", 1);
    world->account->answer(request);
    world->account->quote(0, 89, 89.01, 0);
    return busy();
  };
  enter();
  world->wait(10'000);
  CHECK(venue_orders() == "MARKET BUY 1 FILLED; STOP_LOSS SELL 0.999 FILLED at 90");
  check_books();
}

TEST_CASE_METHOD(Holder, "a closing order that was pending at a kill is soon settled") {
  SECTION("a stop") {
    lose("STOP_LOSS", silence());
    enter();
    world->wait(200);
    world->kill();
    world->start();
    CHECK(time_to_guard() <= 2000);
    CHECK(venue_orders() == guarded);
  }
  SECTION("an exit, once its request can no longer arrive") {
    signal({.enter = true, .stop = 90});
    lose("MARKET", silence());
    close();
    world->wait(200);
    world->kill();
    world->start();
    const Millis time = time_to_leave();
    CHECK((time > 5000 && time < 6500));
    CHECK(venue_orders() == left);
  }
  check_books();
}

TEST_CASE_METHOD(Holder, "a stop that is too slow for a short window is sent with the whole one") {
  world->weather.stand_in = [](const HttpRequest& request) -> std::optional<HttpResponse> {
    if (request.method == "GET" || request.target.find("recvWindow=5000") != std::string::npos)
      return {};
    return HttpResponse{400, R"({"code":-1021,"msg":"Timestamp is outside of the recvWindow."})"};
  };
  enter();
  CHECK(time_to_guard() <= 200);
  CHECK(count("notices WHERE text LIKE '%1021%'") == 0);
}

TEST_CASE_METHOD(Holder, "the last order that the limit allows is kept for getting out") {
  signal({.enter = true, .stop = 90});
  // To the start of the limit's next window.
  world->wait(9000);
  world->account->inject("orders_used");
  if (GENERATE(false, true)) {
    signal({.stop = 95, .target = 110});
    CHECK(venue_orders() == guarded);
  }
  close();
  CHECK(time_to_leave() <= 300);
  CHECK(venue_orders() == left);
}

TEST_CASE_METHOD(Holder, "a stop stays while other programs have used up the order limit") {
  signal({.enter = true, .stop = 90});
  world->wait(9000);
  world->account->inject("orders_used");
  world->by_hand("POST",
                 "order?symbol=AAAUSDT&side=SELL&type=LIMIT&timeInForce=GTC&quantity=1&price=101");
  stage.own = {{"AAA", Decimal::from(49)}, {"USDT", Decimal::from(100.899)}};
  close();
  world->wait(1000);
  CHECK_THAT(venue_orders(), has(guarded));
  CHECK_THAT(join(world->engine().entry_blocks()), has("order limit"));
  // The fill of the other order makes room, long before the window ends.
  world->quote(0, 102);
  CHECK(time_to_leave() <= 3000);
  check_books();
}

TEST_CASE_METHOD(Holder, "a stop does not wait for room for its target") {
  world->account->inject("orders_used");
  enter(110);
  CHECK(time_to_guard() <= 300);
  CHECK(venue_orders() == guarded);
  world->wait(40'000);
  CHECK(world->ask("openOrders?symbol=AAAUSDT").size() == 2);
}

TEST_CASE_METHOD(Holder,
                 "a pause in new orders holds back only those, and the cancelling of stops") {
  stage.pairs = {"AAA/USDT", "BBB/USDT", "CCC/USDT"};
  begin();
  world->close({{.enter = true, .stop = 90}, {.enter = true, .limit = 95}, {}});
  quote(99.99);
  lose("MARKET", {429, R"({"code":-1015,"msg":"Too many new orders."})", {{"retry-after", "30"}}});
  world->close({{.stop = 90}, {}, {.enter = true}});
  quote(99.99);
  world->instruct({Instruction::Kind::flatten});
  world->wait(500);
  CHECK(world->ask("allOrders?symbol=BBBUSDT").at(0).at("status") == "CANCELED");
  CHECK_THAT(join(world->engine().entry_blocks()), has("no new orders"));
  world->wait(28'000);
  CHECK(venue_orders() == guarded);
  CHECK(time_to_leave() <= 1500);
  check_books();
}

TEST_CASE_METHOD(Holder,
                 "an exit that the venue expires is tried again, with the stop back meanwhile") {
  signal({.enter = true, .stop = 90});
  world->wait(10'000);
  SECTION("within a second") {
    world->account->inject("no_fill");
    close();
    world->wait(300);
    CHECK(is_guarded());
    CHECK(time_to_leave() <= 700);
  }
  SECTION("and then ever less often") {
    world->account->set_fault("no_fill", 1);
    close();
    world->wait(20'000);
    const std::int64_t tries = count("orders WHERE role = 'exit'");
    CHECK((tries >= 6 && tries <= 9));
    world->account->clear_faults();
    CHECK(time_to_leave() <= 4500);
  }
  check_books();
}

TEST_CASE_METHOD(Holder, "a triggered stop that expires unfilled is followed by a sale") {
  signal({.enter = true, .stop = 90, .target = GENERATE(0.0, 110.0)});
  world->wait(10'000);
  world->account->inject("stop_expires");
  SECTION("although the price has come back") {
    world->quote(0, 89);
    world->quote(0, 91);
    CHECK(time_to_leave() <= 300);
  }
  SECTION("and rests again between tries, once it can") {
    world->account->set_fault("no_fill", 1);
    quote(89, 300);
    quote(91, 1000);
    CHECK(is_guarded());
    world->account->clear_faults();
    CHECK(time_to_leave() <= 1000);
  }
  CHECK(world->journal().trades().at(0).trade.reason == ExitReason::stop);
  check_books();
}

}  // namespace lockstep::test
