#include "daemon/evaluation/attribution/counterfactual_trade.hpp"

#include "support/catch.hpp"
#include "support/files.hpp"
#include "support/trader_harness.hpp"

namespace lockstep::test {

TEST_CASE("a replayed close-out comes before a limit addition inside its candle") {
  const AccountSettings account{.cash = 2000, .maker_fee = 0, .taker_fee = 0, .slippage = 0};
  const Scratch scratch;
  const Scenario scenario{{{"A"}}, account, ema_cross(2, 3)};
  TraderHarness harness(scratch / "state", settings_of(scenario, PaperFills::candle));
  const Evidence nothing_journalled(harness.reader(), {"A", hour(0)}, hour(3));

  // Half of the cash buys 10 at 100, and the other half is bid at 80.
  CounterfactualTrade replay(nothing_journalled, Cause::knock_on,
                             {.side = 1, .signal_time = hour(0)}, {2000, 2, 2000});
  const bool is_closed_out = GENERATE(true, false);
  if (is_closed_out) replay.expect_closeout({.exit_time = hour(2), .exit_price = 90});
  replay.trade({hour(1), 100, 100, 100, 100}, hour(0), {account, account});
  replay.plan().entry = {.side = 1, .adds = true, .signal_time = hour(1), .limit = 80};
  replay.trade({hour(2), 100, 100, 70, 75}, hour(1), {account, account});

  CHECK(replay.is_over(hour(2)) == is_closed_out);
  CHECK(replay.outcome()->quantity == about(is_closed_out ? 10 : 22.5));
  if (is_closed_out) CHECK(replay.outcome()->profit == about(-100));
}

}  // namespace lockstep::test
