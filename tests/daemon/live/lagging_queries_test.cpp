// The venue's queries can show the account as it was before the daemon's latest fills.
#include "daemon/live/live_fixture.hpp"

namespace lockstep::test {

TEST_CASE_METHOD(Live, "a restart just after a trade takes lagging queries for no difference") {
  stage.instrument.lot = Step::of(0.01);
  begin();
  SECTION("which still list its entry") {
    signal({.enter = true, .limit = 95});
    world->account->inject("lag");
    quote(94, 100);
  }
  SECTION("which show nothing of it") {
    world->close({{.enter = true}});
    world->account->inject("lag");
    quote(99.99, 100);
  }
  world->instruct({Instruction::Kind::close, "AAA/USDT"});
  world->wait(200);
  const Decimal dust = world->engine().state().pairs[0].dust;
  REQUIRE(dust > Decimal());
  restart();
  CHECK(world->engine().state().pairs[0].dust == dust);
  CHECK(count("notices WHERE kind IN ('dust', 'difference')") == 0);
  CHECK(world->engine().entry_blocks().empty());
  check_books();
}

TEST_CASE_METHOD(Live, "an entry that was given up as lost is adopted when it shows after all") {
  world->close({{.enter = true, .stop = 90}});
  world->account->inject("lost_reply");
  quote(99.99, 0);
  for (int tries = 0; tries < 100 && venue_orders().empty(); ++tries) world->wait(1);
  world->kill();
  world->weather.stand_in = [](const HttpRequest& request) -> std::optional<HttpResponse> {
    if (request.target.starts_with("/api/v3/allOrders")) return HttpResponse{200, "[]"};
    if (!request.target.starts_with("/api/v3/order?")) return std::nullopt;
    return HttpResponse{400, R"({"code":-2013,"msg":"Order does not exist."})"};
  };
  world->wait(1000);
  world->start();
  world->wait(120'000);
  REQUIRE(count("orders WHERE state = 'rejected'") == 1);
  REQUIRE(venue_orders() == "MARKET BUY 1 FILLED");
  world->weather.stand_in = {};
  restart();
  CHECK(held() == "0.999");
  CHECK(count("fills") == 1);
}

TEST_CASE_METHOD(Live, "dust is not written off however long the balances lag") {
  stage.instrument.lot = Step::of(0.01);
  begin();
  const std::string before = world->ask("account?omitZeroBalances=true").dump();
  quote(99.99);
  signal({.enter = true});
  signal({.exit = true});
  world->weather.stand_in = [&](const HttpRequest& request) {
    return request.target.starts_with("/api/v3/account") ? std::optional(HttpResponse{200, before})
                                                         : std::nullopt;
  };
  if (GENERATE(false, true)) restart();
  world->wait(60'000);
  CHECK(world->engine().state().pairs[0].dust.text() == "0.009");
}

TEST_CASE_METHOD(Live, "dust that was converted while the daemon was down is written off") {
  stage.instrument.lot = Step::of(0.01);
  begin();
  signal({.enter = true});
  signal({.exit = true});
  world->kill();
  quote(99.99);
  world->account->transfer("AAA", Decimal::from(-0.009));
  world->start();
  world->wait(500);
  CHECK(world->engine().state().pairs[0].dust.is_zero());
}

}  // namespace lockstep::test
