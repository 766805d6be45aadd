// Settings change while a position is held.
#include "backtest/adapt/warming.hpp"
#include "daemon/epochs/epochs.hpp"
#include "daemon/live/live_fixture.hpp"
#include "support/files.hpp"
#include "support/same_trades.hpp"
#include "support/trader_harness.hpp"

namespace lockstep::test {
namespace {

struct Changing : Live {
  Changing() {
    stage.pairs = {"AAA/USDT", "BBB/USDT"};
    stage.spare_pairs = 1;
    stage.strategy = test_strategy("mindful");
    begin();
  }

  void restart_with(const std::function<void(Settings&)>& change) const {
    world->daemon().stop(true);
    change(world->daemon().settings);
    restart();
  }

  Config config_with(double cash) const {
    Config config{.pairs = {"AAA/USDT"}, .terms = stage.terms};
    config.mode = Mode::live;
    config.venue.timeframe = millis_per_hour;
    config.terms.cash = cash;
    return config;
  }
};

}  // namespace

TEST_CASE_METHOD(Changing,
                 "no change of settings moves the stop of a position older than the warm-up") {
  signal({.enter = true, .stop = 97});
  for (int candle = 0; candle < 6; ++candle) signal({.stop = 50});
  const std::string before = venue_orders();
  const int change = GENERATE(range(0, 4));
  restart_with([&](Settings& settings) {
    if (change == 0) settings.terms.taker_fee = 0.00075;
    if (change == 1) {
      settings.pairs = {"BBB/USDT", "AAA/USDT"};
      settings.instruments.push_back(stage.instrument);
    }
    if (change == 2) settings.strategy.params = {1};
    if (change == 3) settings.strategy = test_strategy("mindful_upgraded");
    settings.code_id = settings.strategy.module->code_id;
  });
  signal({.stop = 50});
  CHECK(count("epochs") == 2);
  CHECK(venue_orders() == before);
  // The strategy's own state still has the stop, and moves it on.
  quote(102);
  signal({.stop = 50}, 102);
  CHECK_THAT(venue_orders(), has("NEW at 97.92"));
  CHECK(world->evaluate({.compute = {.threads = 1}}, {})["decisions"]["mismatches"] == 0);
}

TEST_CASE_METHOD(Changing, "an upgrade is shown the signal of an entry that has filled unseen") {
  signal({.enter = true, .limit = 99, .stop = 97});
  world->weather.cut_off = true;
  quote(98.5);
  for (int candle = 0; candle < 6; ++candle) signal({.stop = 50});
  REQUIRE(held() == "0");
  restart_with([&](Settings& settings) {
    settings.strategy = test_strategy("mindful_upgraded");
    settings.code_id = settings.strategy.module->code_id;
  });
  world->weather.cut_off = false;
  quote(102, 20'000);
  signal({.stop = 50}, 102);
  CHECK_THAT(venue_orders(), has("NEW at 97.92"));
  CHECK(world->evaluate({.compute = {.threads = 1}}, {})["decisions"]["mismatches"] == 0);
}

TEST_CASE_METHOD(Changing, "new parameters are shown the position as it was before an addition") {
  signal({.enter = true, .stop = 90});
  signal({.stop = 50}, 110);
  signal({.add = true, .stop = 50}, 110);
  signal({.stop = 50}, 115);
  REQUIRE(count("orders WHERE role = 'entry'") == 2);
  // At the average of about 105, the close of 99.99 would have been an exit.
  world->daemon().settings.strategy.params = {1};
  world->daemon().reload_in_place();
  signal({.stop = 50}, 115);
  CHECK(count("epochs") == 2);
  CHECK(count("open_positions") == 1);
}

TEST_CASE_METHOD(Changing, "a strategy that takes over cannot loosen or remove the stop") {
  signal({.enter = true, .stop = 97});
  signal({.stop = 50});
  restart_with([](Settings& settings) {
    settings.strategy = test_strategy("obedient");
    settings.code_id = settings.strategy.module->code_id;
  });
  signal({.stop = 80});
  signal({});
  restart();
  signal({});
  CHECK(venue_orders() == "MARKET BUY 1 FILLED; STOP_LOSS SELL 0.999 NEW at 97");
  // Once the strategy's own stop is as near, it replaces the inherited one.
  signal({.stop = 98});
  signal({.stop = 80});
  CHECK_THAT(venue_orders(), has("NEW at 80"));
}

TEST_CASE_METHOD(Changing, "capital comes and goes in one state folder, and is no profit or loss") {
  stage.limits = {.max_daily_loss = 0.05, .max_drawdown = 0.05};
  stage.own["USDT"] = Decimal::from(500);
  begin();
  signal({.enter = true, .stop = 90});
  const double capital = GENERATE(1500.0, 300.0);
  CHECK_NOTHROW(check_continuity(world->journal(), config_with(capital)));
  restart_with([&](Settings& settings) { settings.terms.cash = capital; });
  CHECK(world->engine().state().cash == Decimal::from(capital - 100));
  signal({.exit = true});
  signal({});
  CHECK(world->engine().entry_blocks().empty());
  const double profit = world->journal().trades().at(0).trade.profit;
  CHECK(profit == about(0.999 * 99.99 * 0.999 - 100));
  CHECK(world->engine().state().equity == about(capital + profit));
  const Json evaluation = world->evaluate({.compute = {.threads = 1}}, {});
  CHECK(evaluation["alignment"]["live_profit"] == about(profit));
  CHECK(evaluation["guards"]["drawdown"]["value"] < 0.001);
  CHECK(count("backtest_equity WHERE abs(equity - " + std::to_string(capital) + ") < 10") > 0);
}

TEST_CASE_METHOD(Changing, "a refusal names the position that a new folder would leave behind") {
  signal({.enter = true, .stop = 90});
  Config config = config_with(stage.terms.cash);
  config.venue.timeframe = millis_per_day;
  CHECK_THROWS_WITH(check_continuity(world->journal(), config),
                    has("new state folder") && has("a position or an order in AAA/USDT"));
  CHECK_THROWS_WITH(check_continuity(world->journal(), config_with(99)),
                    has("more than the 900 that is free"));
}

TEST_CASE("new parameters keep a position that they would have left and entered again") {
  // The earlier parameters held on through that exit, so their position is shown throughout.
  const auto takes_over = [](const std::vector<double>& intents) {
    Series series{"A"};
    for (const double intent : intents)
      series.candles.push_back({hour(std::ssize(series.candles)), 100, 100, 100, 100, intent});
    const PositionState<double> held{.quantity = 1,
                                     .entry_price = 100,
                                     .entry_time = static_cast<double>(hour(1)),
                                     .signal_time = static_cast<double>(hour(0))};
    Plan plan;
    Successor{test_strategy("flat_entry"), {}, hour(std::ssize(intents)), 0, true}.take_over(
        Market({series}, millis_per_hour), {{hour(1), held}}, held, plan);
    return plan.exit;
  };
  CHECK(takes_over({1, 0, 2, 0, 0}));
  CHECK_FALSE(takes_over({1, 0, 2, 0, 1, 0}));
}

TEST_CASE("with candle fills, restarts under settings that do not concern it change no trade") {
  const StrategyModule* const strategy = GENERATE(from_range(strategies_under_test()));
  CAPTURE(strategy->name);
  const Scenario scenario = random_scenario(*strategy, 1, 1400);
  const std::vector<Bar> bars = bars_of(scenario.market());
  Settings settings = settings_of(scenario, PaperFills::candle);
  const Scratch scratch;
  TraderHarness unbroken(scratch / "unbroken", settings);
  unbroken.play(bars);
  for (std::size_t end = 1100; end < bars.size(); end += 100) {
    settings.pair_list.weights["NONE/USDT"] += 1;
    TraderHarness(scratch / "state", settings).play(std::span(bars).first(end));
  }
  TraderHarness harness(scratch / "state", settings);
  harness.play(bars);
  CHECK(harness.reader().latest_epoch().value().id > 1);
  check_same_trades(harness.trades(), unbroken.trades());
  CHECK(harness.evaluate()["alignment"]["identical"] == harness.trades().size());
}

TEST_CASE("the simulation catches a daemon that forgets at a change of settings") {
  const char* const venue = GENERATE("binance", "oanda");
  std::string faults;
  for (std::uint32_t seed = 1; seed <= 60 && faults.empty(); ++seed)
    faults = join(live_a_life({.seed = seed, .venue = venue, .forgets_at_changes = true}).faults);
  CHECK_THAT(faults, has("where an unbroken run has") || has("bare:"));
}

}  // namespace lockstep::test
