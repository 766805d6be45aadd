#include "backtest/backtest.hpp"
#include "base/json.hpp"
#include "daemon/evaluation/matcher.hpp"
#include "support/catch.hpp"
#include "support/desk.hpp"
#include "support/files.hpp"

namespace lockstep::test {
namespace {

NamedTrade trade_of(const std::string& pair, Millis signal, double profit) {
  return {pair, {.signal_time = signal, .exit_price = profit, .profit = profit}};
}

}  // namespace

TEST_CASE("trades are matched by their signal, and wait while the other side is open") {
  Matcher matcher;
  const auto settled = matcher.update(
      {trade_of("A", 1, 5), trade_of("A", 2, 7), trade_of("B", 3, 1), trade_of("A", 4, 9)},
      {trade_of("A", 1, 5), trade_of("A", 2, 6), trade_of("A", 3, 2), trade_of("B", 5, 4)},
      {{"B", 5}}, {{"A", 4}});
  CHECK(settled.size() == 4);
  CHECK(alignment_json(matcher) == Json::parse(R"({"matched":2,"identical":1,"live_only":1,
    "backtest_only":1,"waiting":2,"live_profit":13,"backtest_profit":13,"causes":{"unexplained":0}})"));

  matcher.update({trade_of("B", 5, 3)}, {}, {}, {});
  CHECK(alignment_json(matcher) == Json::parse(R"({"matched":3,"identical":1,"live_only":2,
    "backtest_only":1,"waiting":0,"live_profit":25,"backtest_profit":17,"causes":{"unexplained":8}})"));
}

TEST_CASE("trades that the daemon missed show as the backtest's alone") {
  const Scenario scenario{{rough_series(1, "A", 300)}, {}, ema_cross(3, 7)};
  const Scratch scratch;
  Desk desk(scratch / "state", settings_of(scenario, PaperFills::quotes));
  desk.play(bars_of(scenario.market()));
  const Json alignment = desk.evaluate()["alignment"];
  CHECK(alignment["matched"] == 0);
  CHECK(alignment["backtest_only"] > 10);
  CHECK(alignment["causes"]["unexplained"] == -alignment["backtest_profit"].get<double>());
}

TEST_CASE("the live parameters are ranked as separate backtests would rank them") {
  const Scenario scenario{{rough_series(2, "A", 1000)}, {}, ema_cross(4, 20)};
  const Market market = scenario.market();
  const Scratch scratch;
  Desk desk(scratch / "state", settings_of(scenario, PaperFills::candle));
  desk.play(bars_of(market));

  const Job last_30_days = market.job(scenario.terms, 1000 - 720, 1000);
  const auto gain = [&](double fast, double slow) {
    return backtest(ema_cross(fast, slow), last_30_days, {}).metrics.total_return;
  };
  int better = 0;
  for (const double fast : {2, 3, 4, 5, 6}) {
    for (const double slow : {16, 18, 20, 22, 24}) better += gain(fast, slow) > gain(4, 20) ? 1 : 0;
  }
  const Json result = desk.evaluate();
  CHECK(result["backend"]["name"] == "simd");
  CHECK(result["neighbours"]["sets"] == 25);
  CHECK(result["neighbours"]["rank"] == better + 1);
  CHECK(result["neighbours"]["live"]["metrics"]["total_return"] == gain(4, 20));
}

TEST_CASE("each epoch is evaluated with the settings that it traded under") {
  const unsigned seed = GENERATE(range(0U, 12U));
  CAPTURE(seed);
  Scenario scenario = random_scenario(seed, 600);
  const std::vector<Bar> bars = bars_of(scenario.market());
  const Scratch scratch;
  for (std::size_t epoch = 1; epoch <= 4; ++epoch) {
    Settings settings = settings_of(scenario, PaperFills::candle);
    // The second epoch differs in its code alone, as after an upgrade.
    if (epoch == 1) settings.code_id = "older";
    Desk desk(scratch / "state", settings);
    desk.play(std::span(bars).first(bars.size() * epoch / 4));
    if (epoch >= 2) {
      scenario.strategy.params[1] += 3;
      scenario.strategy.params[2] += 0.01;
      scenario.terms.taker_fee += 0.0005;
    }
    if (epoch != 4 && epoch != seed % 4) continue;

    const Json result = desk.evaluate();
    CHECK(result["epoch"] == epoch);
    CHECK(result["alignment"]["identical"] == desk.trades().size());
    CHECK(result["alignment"]["backtest_only"] == 0);
  }
}

TEST_CASE("a short that a long-only strategy takes over is evaluated as one") {
  Scenario scenario{{rough_series(4, "A", 900)}, {}, StrategyChoice::named("gold_breakout")};
  const std::vector<Bar> bars = bars_of(scenario.market());
  const Scratch scratch;
  {
    Desk desk(scratch / "state", settings_of(scenario, PaperFills::candle));
    const PairState& pair = desk.trader().engine().state().pairs[0];
    for (std::size_t count = 0; pair.held({}).side > 0; ++count) desk.play({&bars.at(count), 1});
  }
  scenario.strategy = ema_cross(50, 100, 0.03, 0.03);
  Desk desk(scratch / "state", settings_of(scenario, PaperFills::candle));
  desk.play(bars);
  CHECK(desk.evaluate()["alignment"]["identical"] == desk.trades().size());
}

}  // namespace lockstep::test
