// Stakes, scales, switches and choices in the daemon, and a shared indicator in lanes.
#include "support/declared.hpp"

#include <algorithm>
#include <set>

#include "backtest/run/grid.hpp"
#include "base/json.hpp"
#include "daemon/engine/decisions/decision.hpp"
#include "support/same_trades.hpp"
#include "support/trader_harness.hpp"

namespace lockstep::test {
namespace {

Scenario declared_scenario(const char* size, const char* doubles) {
  Scenario scenario{.series = {rough_series(1, "A/USDT", 400), rough_series(2, "B/USDT", 400)},
                    .terms = {.stake = 1000},
                    .strategy = StrategyChoice::named(declared_strategy)};
  scenario.strategy.set_text("size", size);
  scenario.strategy.set_text("doubles", doubles);
  return scenario;
}

}  // namespace

TEST_CASE("the daemon stakes what the strategy asks for, as its evaluation does") {
  const auto [size, doubles, stake] = GENERATE(table<const char*, const char*, double>(
      {{"medium", "false", 200}, {"large", "true", 600}, {"small", "true", 2000}}));
  const Scenario scenario = declared_scenario(size, doubles);
  const std::vector<Bar> bars = bars_of(scenario.market());
  const Scratch scratch;
  // A restart at every 7th bar finds entries that are planned and not yet sent.
  for (std::size_t end = 7; end < 100; end += 7)
    TraderHarness(scratch / "state", settings_of(scenario, PaperFills::candle))
        .play(std::span(bars).first(end));
  TraderHarness harness(scratch / "state", settings_of(scenario, PaperFills::candle));
  harness.play(bars);
  const std::vector<Trade> trades = harness.trades();
  REQUIRE(trades.size() > 10);
  for (const Trade& trade : trades)
    CHECK(trade.quantity * trade.entry_price * 1.001 == about(stake));
  CHECK(harness.evaluate()["alignment"]["identical"] == trades.size());
}

TEST_CASE("a plan's fingerprint tells stakes and scales apart, and is as before without them") {
  Plan plan;
  plan.entry = {.side = 1, .size = 0.5};
  // This is what release 5723174 journalled for the plan.
  const std::uint32_t plain = fingerprint_of(plan);
  CHECK(plain == 2680604451U);
  plan.entry.stake = 2;
  const std::uint32_t staked = fingerprint_of(plan);
  std::swap(plan.entry.stake, plan.entry.scale);
  CHECK(std::set{plain, staked, fingerprint_of(plan)}.size() == 3);
}

TEST_CASE("a journal keeps promoted switches and choices by their names") {
  Settings settings = settings_of(declared_scenario("large", "true"), PaperFills::candle);
  settings.promoted = named_params(settings.strategy);
  const Json stored = parse_json(to_text(settings_json(settings)));
  CHECK(stored["promoted"]["size"] == "large");
  CHECK(stored["promoted"]["level"] == -100);
  const Settings read = settings_from_json(stored, "");
  CHECK(read.promoted == settings.promoted);
  CHECK(read.strategy.params == settings.strategy.params);
}

TEST_CASE("every other value of a choice is its neighbour, however far down the list") {
  const StrategyChoice centre = declared_scenario("small", "false").strategy;
  const ParamSets sets = neighbourhood(centre, std::array<std::size_t, 2>{0, 2});
  std::vector<std::pair<double, double>> seen;
  seen.reserve(sets.size());
  for (std::size_t set = 0; set < sets.size(); ++set) seen.emplace_back(sets[set][0], sets[set][2]);
  CHECK(seen == decltype(seen){{0, 0}, {1, 0}, {2, 0}, {0, 1}});
}

TEST_CASE("lanes that share an indicator, and ask for a stake or not, give the scalar bits") {
  const Scenario scenario = declared_scenario("small", "false");
  const StrategyModule& strategy = *scenario.strategy.module;
  const ParamSets sets = expand_grid(
      scenario.strategy, {parse_axis(strategy, "period=2:20:3"), parse_axis(strategy, "size"),
                          parse_axis(strategy, "doubles")});
  const Market market = scenario.market();
  const Job job = market.job(scenario.terms, 0, market.rows());
  const Kernel* lanes = choose_backend(strategy, {BackendRequest::simd, 1}, 2).kernel;
  REQUIRE(lanes != &strategy.scalar);
  CHECK(std::ranges::equal(run_sets({.kernel = lanes}, job, sets),
                           run_sets({.kernel = &strategy.scalar}, job, sets),
                           [](auto& one, auto& other) { return same_bits(one, other); }));
}

}  // namespace lockstep::test
