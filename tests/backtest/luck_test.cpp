#include <cmath>

#include "backtest/validation/statistics/statistics.hpp"
#include "backtest/validation/walk_forward.hpp"
#include "base/text.hpp"
#include "support/catch.hpp"
#include "support/markets.hpp"

namespace lockstep::test {
namespace {

constexpr Walk trending{.trend = 0.0008};
constexpr int two_years = 2 * 365 * 24;

StudyPlan crossing_plan(const std::string& search) {
  return {{.space = {"fast=2:60", "slow=10:400", "stop=0:0.2"},
           .searches = {search},
           .constraints = {"fast < slow"}},
          ema_cross(2, 3)};
}

std::string days_of(const std::vector<Split>& splits) {
  std::vector<std::string> parts;
  for (const Split& split : splits) {
    std::string& part = parts.emplace_back();
    for (const RowRange& range : split.train)
      part += fmt::format("{}-{} ", range.first / 24, range.end / 24);
    part += fmt::format("> {}-{}", split.test.first / 24, split.test.end / 24);
  }
  return join(parts);
}

}  // namespace

TEST_CASE("daily returns, and the metrics of ranges in a chain, are those of the equity") {
  const Market market({rough_series(1, "A", 24 * 60)}, millis_per_hour);
  const BacktestContext context{ema_cross(3, 9), &market};
  const Period period{{48, 480}, {720, 1440}};
  ParamSets sets = scattered_sets(*context.strategy.module, 1, 20);
  sets.add(context.strategy.params);
  std::vector<double> returns;
  double growth = 1;
  for (const RowRange& range : period) {
    const auto equity =
        record(*context.strategy.module, context.job(range), context.strategy.params, false).equity;
    const DailyReturns daily = context.daily(sets, range);
    REQUIRE(daily.days == range.size() / 24);
    for (std::size_t day = 0; day < daily.days; ++day) {
      returns.push_back(equity[24 * day + 23] / (day == 0 ? 10'000 : equity[24 * day - 1]) - 1);
      CHECK(daily[20][day] == returns.back());
    }
    growth *= equity.back() / 10'000;
  }
  const Metrics chain = context.evaluate(context.strategy.params, period);
  CHECK(chain.total_return == about(growth - 1));
  CHECK(chain.sharpe == about(ReturnShape::of(returns).sharpe * std::sqrt(365.25)));
  CHECK(rows_in(split_period(period, 2).front()) == 576);
  CHECK(split_period(period, 2).front().back().end == 864);
}

TEST_CASE("windows roll, anchor or fold, with an embargo") {
  const Market market({rough_series(1, "A", 24 * 100)}, millis_per_hour);
  const auto splits = [&](Scheme scheme, Millis train, Millis test) {
    return days_of(make_splits(
        market, {240, 2400},
        {scheme, 3, train * millis_per_day, test * millis_per_day, 2 * millis_per_day}));
  };
  CHECK(splits(Scheme::rolling, 30, 20) == "10-40 > 42-62, 30-60 > 62-82, 50-80 > 82-100");
  CHECK(splits(Scheme::anchored, 30, 28) == "10-40 > 42-70, 10-68 > 70-100");
  CHECK(splits(Scheme::kfold, 0, 0) == "42-100 > 10-40, 10-38 72-100 > 40-70, 10-68 > 70-100");
  CHECK_THROWS_WITH(splits(Scheme::rolling, 88, 5), has("shorten --train"));
}

TEST_CASE("a walk-forward chooses without its tests, and stitches their backtests") {
  Series series = walking_series(1, two_years, trending);
  const auto walk = [](const Market& market) {
    return WalkForward({ema_cross(2, 3), &market}, crossing_plan("de:sharpe"),
                       make_splits(market, {0, market.rows()}, {}), 256);
  };
  const Market market({series}, millis_per_hour);
  const WalkForward forward = walk(market);
  REQUIRE(forward.steps.size() == 5);
  CHECK(forward.verdict.approves());
  double equity = 10'000;
  for (const WalkStep& step : forward.steps) {
    const Job job = market.job({}, step.split.test.first, step.split.test.end);
    equity *= run_set({.kernel = &ema_cross(2, 3).module->scalar}, job, step.winner.trial.params)
                  .summary.final_equity /
              10'000;
    CHECK(forward.equity[step.split.test.end - 1 - forward.tested.first] == about(equity));
  }
  CHECK(forward.metrics.final_equity == about(equity));

  const Series noise = walking_series(2, two_years, {});
  const auto seen = static_cast<std::ptrdiff_t>(forward.steps[1].split.train.front().end);
  std::copy(noise.candles.begin() + seen, noise.candles.end(), series.candles.begin() + seen);
  const WalkForward changed = walk(Market({series}, millis_per_hour));
  CHECK(changed.steps[1].winner.trial.params == forward.steps[1].winner.trial.params);
  CHECK(changed.steps[2].winner.trial.params != forward.steps[2].winner.trial.params);

  int approved = 0;
  for (unsigned seed = 1; seed <= 20; ++seed) {
    const Market aimless({walking_series(seed, two_years / 2, {})}, millis_per_hour);
    approved += walk(aimless).verdict.approves() ? 1 : 0;
  }
  CHECK(approved <= 2);
}

TEST_CASE("a walk-forward is not approved for a rise of the market") {
  int profitable = 0;
  int approved = 0;
  for (unsigned seed = 1; seed <= 20; ++seed) {
    // Buying and holding has a Sharpe ratio of 0.00025 / 0.005 * sqrt(8766) = 4.7.
    const Market rising({walking_series(seed, two_years, {.drift = 0.00025})}, millis_per_hour);
    const WalkForward walk({ema_cross(2, 3), &rising, {.taker_fee = 0, .slippage = 0}},
                           crossing_plan("sobol:sharpe"),
                           make_splits(rising, {0, rising.rows()}, {}), 32);
    profitable += walk.edge.plain.passes() ? 1 : 0;
    approved += walk.edge.active.passes() || walk.verdict.approves() ? 1 : 0;
  }
  CHECK(profitable >= 18);
  CHECK(approved <= 2);
}

}  // namespace lockstep::test
