#include "backtest/run/backtest.hpp"
#include "base/json.hpp"
#include "daemon/epochs/epochs.hpp"
#include "daemon/journal/schema.hpp"
#include "simulator/replay/replay.hpp"
#include "support/catch.hpp"
#include "support/files.hpp"
#include "support/trader_harness.hpp"

namespace lockstep::test {
namespace {

double sizes_of_causes(const Json& alignment) {
  double sizes = 0;
  for (const Json& amount : alignment["causes"]) sizes += std::abs(amount.get<double>());
  return sizes;
}

/// Trades on the simulator's quotes, with an evaluation after every so many candles.
Json evaluate_on_quotes(const Scenario& scenario, std::size_t every) {
  const Scratch scratch;
  TraderHarness harness(scratch / "state", settings_of(scenario, PaperFills::quotes));
  const std::vector<Bar> bars = bars_of(scenario.market());
  for (Replay replay(scenario.market(), millis_per_hour, 0, 4, 0.002); !replay.finished();) {
    const Bar& bar = bars[replay.forming_row()];
    if (replay.advance() == Replay::Event::close) {
      harness.play({&bar, 1});
      if (replay.forming_row() % every == 0) harness.evaluate();
      continue;
    }
    for (int pair = 0; pair < std::ssize(bar.candles); ++pair) {
      if (!bar.candles[pair]) continue;
      const auto quote = replay.quote(pair).value();
      harness.trader().on_quote(
          {pair, quote.bid, quote.ask, bar.time, replay.reached() - bar.time});
    }
  }
  return harness.evaluate();
}

}  // namespace

TEST_CASE("with candle fills every decision agrees, and no cause has any amount") {
  const unsigned seed = GENERATE(range(0U, 6U));
  for (const StrategyModule* strategy : strategies_under_test()) {
    CAPTURE(seed, strategy->name);
    const Scenario scenario = random_scenario(*strategy, seed, 400);
    const std::vector<Bar> bars = bars_of(scenario.market());
    const Scratch scratch;
    TraderHarness harness(scratch / "state", settings_of(scenario, PaperFills::candle));
    harness.play(std::span(bars).first(170));
    harness.evaluate();
    harness.play(bars);
    const Json result = harness.evaluate();
    CAPTURE(result.dump());
    CHECK(result["decisions"]["checked"] == harness.trader().engine().state().candles);
    CHECK(result["decisions"]["mismatches"] == 0);
    CHECK(result["alignment"]["identical"] == harness.trades().size());
    CHECK(sizes_of_causes(result["alignment"]) < 1e-8 * scenario.terms.cash);
  }
}

TEST_CASE("with quote fills every strategy's gap is explained, however often it is evaluated") {
  const unsigned seed = GENERATE(range(0U, 6U));
  for (const StrategyModule* strategy : strategies_under_test()) {
    CAPTURE(seed, strategy->name);
    const Scenario scenario = random_scenario(*strategy, seed, 400);
    const Json once = evaluate_on_quotes(scenario, 1000);
    const Json& alignment = once["alignment"];
    CAPTURE(alignment.dump());
    CHECK(once["decisions"]["mismatches"] == 0);
    CHECK(std::abs(alignment["causes"]["unexplained"].get<double>()) <=
          0.01 * sizes_of_causes(alignment));
    if (seed > 1) continue;
    const Json often = evaluate_on_quotes(scenario, 37)["alignment"];
    CHECK(often["matched"] == alignment["matched"]);
    for (const char* cause : enum_names<Cause>) {
      CHECK(often["causes"][cause].get<double>() ==
            Approx(alignment["causes"][cause].get<double>()).margin(1e-7));
    }
  }
}

TEST_CASE("trades for which no quote came show as the backtest's alone") {
  const Scenario scenario{{rough_series(1, "A", 300)}, {.stake = 100}, ema_cross(3, 7)};
  const Scratch scratch;
  TraderHarness harness(scratch / "state", settings_of(scenario, PaperFills::quotes));
  harness.play(bars_of(scenario.market()));
  const Json alignment = harness.evaluate()["alignment"];
  CHECK(alignment["matched"] == 0);
  CHECK(alignment["backtest_only"] > 10);
  CHECK(alignment["causes"]["stale_data"] == about(-alignment["backtest_profit"].get<double>()));
}

TEST_CASE("a decision that differs in one bit is found, named and guarded against") {
  const Scenario scenario{{rough_series(1, "A", 300)}, {}, ema_cross(3, 7, 0.5)};
  const Scratch scratch;
  TraderHarness harness(scratch / "state", settings_of(scenario, PaperFills::candle));
  harness.play(bars_of(scenario.market()));
  Database journal(journal_file(scratch / "state"), Database::Access::write);
  const Trade trade = std::ranges::max(
      harness.trades(), {}, [](const Trade& one) { return one.exit_time - one.entry_time; });
  PositionState<double> held{.quantity = trade.quantity,
                             .entry_price = std::nextafter(trade.entry_price, 0)};
  journal.run("UPDATE holdings SET held = ? WHERE time = ?", std::as_bytes(std::span(&held, 1)),
              trade.entry_time);
  const Json result = harness.evaluate();
  CHECK(result["decisions"]["mismatches"] ==
        (trade.exit_time - trade.entry_time) / millis_per_hour);
  CHECK_THAT(result["decisions"]["first_mismatch"].get<std::string>(),
             has(format_time(trade.entry_time)) && has("a stop at"));
  CHECK(result["guards"]["mismatch"]["new"] == true);
  const Json later = harness.evaluate()["guards"]["mismatch"];
  CHECK((later["tripped"] == true && later["new"] == false));
}

TEST_CASE(
    "a position whose exit the promoted parameters gave before they took over leaves at once") {
  Series series{"A"};
  for (const double price : {50, 40, 30, 20, 10, 10, 10, 10, 100, 100, 100, 100, 100, 80, 79, 78}) {
    series.candles.push_back({hour(std::ssize(series.candles)), price, price, price, price, 1});
  }
  const Scenario scenario{{series}, {}, ema_cross(4, 7)};
  const std::vector<Bar> bars = bars_of(scenario.market());
  const auto [slow, leaves] = GENERATE(std::pair(3, true), std::pair(8, false));
  const Scratch scratch;
  Settings settings = settings_of(scenario, PaperFills::candle);
  TraderHarness harness(scratch / "state", settings);
  harness.play(std::span(bars).first(14));
  REQUIRE(harness.trader().engine().state().pairs[0].position.has_value());
  settings.strategy = ema_cross(2, slow);
  harness.trader().begin_epoch(harness.reader(),
                               {2, hour(14), hour(14) - hour(0), settings, hour(14), true});
  harness.play(bars);
  REQUIRE(harness.trades().size() == (leaves ? 1 : 0));
  if (leaves) CHECK(harness.trades().front().exit_time == hour(14));
  CHECK(harness.evaluate()["alignment"]["identical"] == harness.trades().size());
}

TEST_CASE("the backtest pays the measured spread under a pair list too") {
  Scenario scenario{
      {rough_series(1, "A", 900), rough_series(2, "B", 900)}, {.stake = 100}, ema_cross(3, 7)};
  const double plain = evaluate_on_quotes(scenario, 1000)["alignment"]["backtest_profit"];
  scenario.pair_list.order = PairOrder::shuffle;
  CHECK(evaluate_on_quotes(scenario, 1000)["alignment"]["backtest_profit"] == about(plain));
}

TEST_CASE("a promotion that comes late shows under that name") {
  const Scenario scenario{{rough_series(1, "A", 400)}, {.stake = 100}, ema_cross(3, 7)};
  const std::vector<Bar> bars = bars_of(scenario.market());
  const auto promoted_at = [&](std::size_t row) {
    const Scratch scratch;
    Settings settings = settings_of(scenario, PaperFills::candle);
    TraderHarness harness(scratch / "state", settings);
    harness.play(std::span(bars).first(row));
    harness.evaluate();
    settings.strategy = ema_cross(8, 30);
    harness.trader().begin_epoch(
        harness.reader(), {2, bars[row].time, hour(200) - hour(0), settings, bars[200].time});
    harness.play(bars);
    return harness.evaluate()["alignment"];
  };
  const double on_time = promoted_at(200)["live_profit"];
  const Json late = promoted_at(260);
  CHECK(late["backtest_profit"] == about(on_time));
  CHECK(late["causes"]["late_promotion"] == about(late["live_profit"].get<double>() - on_time));
  CHECK(sizes_of_causes(late) == about(std::abs(late["live_profit"].get<double>() - on_time)));
  CHECK(sizes_of_causes(late) > 1);
}

TEST_CASE("a drawdown beyond what the earlier candles could give trips its guard") {
  const bool crashes = GENERATE(false, true);
  Series series = walking_series(5, 1500, {.trend = 0.001});
  for (std::size_t row = 1400; crashes && row < series.candles.size(); ++row) {
    const double price = series.candles[1399].close * (row % 6 < 3 ? 1.1 : 0.9);
    series.candles[row] = {series.candles[row].time, price, price, price, price, 1};
  }
  const Scenario scenario{{series}, {}, ema_cross(3, 7)};
  const Scratch scratch;
  TraderHarness harness(scratch / "state", settings_of(scenario, PaperFills::candle));
  harness.play(bars_of(scenario.market()));
  const Json guard = harness.evaluate()["guards"]["drawdown"];
  CHECK(guard["limit"] > 0.01);
  CHECK(guard["tripped"] == crashes);
}

TEST_CASE("the live parameters are ranked as separate backtests would rank them") {
  const Scenario scenario{{rough_series(2, "A", 1000)}, {}, ema_cross(4, 20)};
  const Market market = scenario.market();
  const Scratch scratch;
  TraderHarness harness(scratch / "state", settings_of(scenario, PaperFills::candle));
  harness.play(bars_of(market));

  const Job last_30_days = market.job(scenario.terms, 1000 - 720, 1000);
  const auto gain = [&](double fast, double slow) {
    return backtest(ema_cross(fast, slow), last_30_days, {}).metrics.total_return;
  };
  int better = 0;
  for (const double fast : {2, 3, 4, 5, 6}) {
    for (const double slow : {16, 18, 20, 22, 24}) better += gain(fast, slow) > gain(4, 20) ? 1 : 0;
  }
  const Json result = harness.evaluate();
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
    TraderHarness harness(scratch / "state", settings);
    harness.play(std::span(bars).first(bars.size() * epoch / 4));
    if (epoch >= 2) {
      scenario.strategy.params[1] += 3;
      scenario.strategy.params[2] += 0.01;
      scenario.terms.taker_fee += 0.0005;
    }
    if (epoch != 4 && epoch != seed % 4) continue;

    const Json result = harness.evaluate();
    CHECK(result["epoch"] == epoch);
    CHECK(result["alignment"]["identical"] == harness.trades().size());
    CHECK(result["alignment"]["backtest_only"] == 0);
  }
}

TEST_CASE("a short that a long-only strategy takes over is evaluated as one") {
  Scenario scenario{{rough_series(4, "A", 900)}, {}, StrategyChoice::named("gold_breakout")};
  const std::vector<Bar> bars = bars_of(scenario.market());
  const Scratch scratch;
  {
    TraderHarness harness(scratch / "state", settings_of(scenario, PaperFills::candle));
    const PairState& pair = harness.trader().engine().state().pairs[0];
    for (std::size_t count = 0; pair.held({}).side > 0; ++count) harness.play({&bars.at(count), 1});
  }
  scenario.strategy = ema_cross(50, 100, 0.03, 0.03);
  TraderHarness harness(scratch / "state", settings_of(scenario, PaperFills::candle));
  harness.play(bars);
  CHECK(harness.evaluate()["alignment"]["identical"] == harness.trades().size());
}

}  // namespace lockstep::test
