// However badly a run goes, the evaluation can say why it differs from the backtest.
#include <cmath>
#include <iostream>

#include "base/json.hpp"
#include "daemon/simulation/rehearsal.hpp"
#include "simulator/replay/replay.hpp"
#include "support/catch.hpp"
#include "support/markets.hpp"

namespace lockstep::test {

TEST_CASE("trend_pyramid on three pairs, with all faults and repeated kills, is explained") {
  const unsigned seed = GENERATE(range(1U, 5U));
  CAPTURE(seed);
  Stage stage{.pairs = {"AAA/USDT", "BBB/USDT", "CCC/USDT"},
              .instrument = {Step::of(0.01), Step::of(0.001), 0.001, 5},
              .terms = {.cash = 10'000, .long_only = true},
              .account = {.weight_limit = 600'000},
              .seed = seed,
              .strategy = StrategyChoice::named("trend_pyramid")};
  stage.account.slippage = 0.0007;
  stage.account.market_stops = seed % 3 != 0;
  std::vector<Series> series;
  for (const std::string& pair : stage.pairs) {
    Series& one =
        series.emplace_back(walking_series(10 * seed + static_cast<unsigned>(series.size()), 600,
                                           {.volatility = 0.012, .trend = 0.002}));
    one.pair = pair;
    one.instrument = stage.instrument;
    for (std::size_t row = 0; row < one.candles.size(); ++row)
      one.candles[row].time = hour(static_cast<Millis>(row));
  }
  const Market market(series, millis_per_hour);

  Rehearsal world(stage);
  world.weather = {.drop = 0.02, .delay = 0.03, .repeat = 0.1};
  for (const char* fault :
       {"expire", "partial_fill", "split_fill", "refuse_order", "refuse_stop", "stop_fails",
        "cancel_race", "lag", "drop_event", "no_fill", "stop_expires"}) {
    world.account->set_fault(fault, 0.1);
  }
  for (const char* fault : {"lost_reply", "server_error", "overload"})
    world.account->set_fault(fault, 0.03);
  for (const char* fault : {"venue_cancel", "rate_limit", "clock", "cut_user_stream", "shutdown",
                            "terminate", "order_pause", "orders_used"})
    world.account->set_fault(fault, 0.003);
  int kills = 0;
  world.crashes_here = [&] { return world.dice.chance(0.003) && ++kills > 0; };
  world.downtime = [&] { return world.dice.below(world.dice.chance(0.3) ? 8000 : 500); };
  world.start();
  for (Replay replay(market, millis_per_hour, 0, 4, 0); !replay.finished();) {
    const std::size_t row = replay.forming_row();
    if (replay.advance() == Replay::Event::close) {
      world.close_with({market.row(row).begin(), market.row(row).end()});
      continue;
    }
    for (int pair = 0; pair < 3; ++pair)
      world.quote(pair, stage.instrument.tick.down(replay.quote(pair).value().bid));
    world.wait(400);
  }
  world.crashes_here = [] { return false; };
  world.wait(10'000);

  const Json evaluation = world.evaluate({.compute = {.threads = 1}}, {});
  const Json& alignment = evaluation["alignment"];
  double sizes = 0;
  for (const Json& amount : alignment["causes"]) sizes += std::abs(amount.get<double>());
  const double unexplained = alignment["causes"]["unexplained"];
  std::cout << fmt::format("{:.3g} of {:.0f} is unexplained, after {} kills\n", unexplained, sizes,
                           kills);
  std::string worst;
  for (Rows rows = world.journal().database().query(
           "SELECT result FROM matches, json_each(result, '$.causes') WHERE value ->> 'cause' = "
           "'unexplained' ORDER BY abs(value ->> 'amount') DESC LIMIT 1");
       rows.next();) {
    worst = rows.text(0);
  }
  CAPTURE(worst);
  CHECK(kills > 5);
  CHECK(alignment["matched"] > 5);
  CHECK(std::abs(unexplained) < 0.01 * sizes);
  CHECK(evaluation["decisions"]["mismatches"] == 0);
}

}  // namespace lockstep::test
