// The venue's queries can show the account as it was before the daemon's latest fills.
#include "daemon/live_fixture.hpp"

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
