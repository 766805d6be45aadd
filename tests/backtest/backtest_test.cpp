#include "backtest/run/backtest.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "backtest/report/output.hpp"
#include "backtest/run/grid.hpp"
#include "base/json.hpp"
#include "support/catch.hpp"
#include "support/markets.hpp"

namespace lockstep::test {
namespace {

/// Backtests ema_cross(2, 3), which buys at 100 after the fourth close, and then holds through
/// `day_closes`, each a day's number and its price.
Metrics metrics_of_holding(const std::vector<std::pair<Millis, double>>& day_closes) {
  Series series{"A"};
  for (const double price : {30, 20, 10, 100, 100}) {
    series.candles.push_back({hour(std::ssize(series.candles)), price, price, price, price});
  }
  for (const auto& [day, price] : day_closes) {
    series.candles.push_back({hour(24 * day), price, price, price, price});
  }
  const Market market({series}, millis_per_hour);
  const AccountSettings terms{.taker_fee = 0, .slippage = 0};
  return backtest(ema_cross(2, 3), market.job(terms, 0, market.rows()), {}).metrics;
}

}  // namespace

TEST_CASE("metrics follow their definitions") {
  // Daily returns are 0, 0.1, -0.05 and 0.2, over four days with candles out of seven.
  const Metrics metrics = metrics_of_holding({{1, 110}, {2, 104.5}, {6, 125.4}});
  const double root_year = std::sqrt(365.25 * 4 / 7);
  CHECK(metrics.trades == 1);
  CHECK(metrics.total_return == about(0.254));
  CHECK(metrics.max_drawdown == about(0.05));
  CHECK(metrics.sharpe == about(0.0625 / std::sqrt(0.036875 / 3) * root_year));
  CHECK(metrics.sortino == about(0.0625 / std::sqrt(0.0025 / 4) * root_year));
  CHECK(metrics.win_rate == 1);
  // The run lasts six days and an hour, from the first open to the last close.
  const double cagr = std::pow(1.254, 365.25 * 24 / 145) - 1;
  CHECK(metrics.cagr == about(cagr));
  CHECK(metrics.calmar == about(cagr / 0.05));
  CHECK(metrics.expectancy == about(2540));
}

TEST_CASE("a figure with no value is null") {
  const Json one_flat_day = metrics_json(metrics_of_holding({}));
  CHECK(one_flat_day["sharpe"].is_null());
  CHECK(one_flat_day["sortino"].is_null());
  CHECK(one_flat_day["profit_factor"].is_null());
  CHECK(one_flat_day["calmar"].is_null());
  CHECK(one_flat_day["max_drawdown"] == 0);
  CHECK(one_flat_day["cagr"] == 0);
  // A thousandfold gain in a day overflows a double when it is annualised.
  CHECK(!is_defined(metrics_of_holding({{1, 100'000}}).cagr));
}

TEST_CASE("grids include both ends and land on their decimals") {
  const StrategyChoice base = ema_cross(12, 26);
  const Axis stops = parse_axis(*base.module, "stop=0.1:0.3:0.1");
  CHECK(stops.values == std::vector{0.1, 0.2, 0.3});
  CHECK(expand_grid(base, {parse_axis(*base.module, "fast=5:8:2"), {3, {0, 1}}}).values ==
        std::vector<double>{5, 26, 0, 0, 5, 26, 0, 1, 7, 26, 0, 0, 7, 26, 0, 1});
}

TEST_CASE("a wrong grid says how to mend it") {
  const auto [text, mend] = GENERATE(table<std::string, std::string>({
      {"fast", "name=first:last"},
      {"fast=5:x", "name=first:last"},
      {"fats=5:9", "did you mean 'fast'"},
      {"fast=9:5", "smaller first"},
      {"fast=5:9:0", "above 0"},
      {"fast=5:9:0.5", "whole number"},
      {"fast=0:9", "from 2 to"},
      {"stop=0.01:0.05", "stop=0.01:0.05:0.01"},
      {"stop=0:0.5:1e-12", "larger steps"},
  }));
  CHECK_THROWS_WITH(parse_axis(*ema_cross(2, 3).module, text), has(mend));
}

TEST_CASE("a neighbourhood starts with its centre and stays in range") {
  const ParamSets sets = neighbourhood(ema_cross(2, 100, 0.02, 0));
  std::array<std::set<double>, 4> values;
  for (std::size_t set = 0; set < sets.size(); ++set) {
    for (std::size_t param = 0; param < values.size(); ++param) {
      values.at(param).insert(sets[set][param]);
    }
  }
  CHECK(std::ranges::equal(sets[0], std::vector{2.0, 100.0, 0.02, 0.0}));
  CHECK(sets.size() == 75);
  CHECK(values[0] == std::set<double>{2, 3, 4});
  CHECK(values[1] == std::set<double>{80, 90, 100, 110, 120});
  CHECK(values[2] == std::set{0.016, 0.018, 0.02, 0.022, 0.024});
  CHECK(values[3] == std::set{0.0});
}

TEST_CASE("ranking puts undefined figures last, and lets ties share a rank") {
  SweepResult result;
  for (const double value : {undefined, 1.0, 3.0, 1.0}) {
    result.metrics.push_back({.max_drawdown = value / 10, .sharpe = value});
  }
  CHECK(best_sets(result, metric_named("sharpe"), 9) == std::vector<std::size_t>{2, 1, 3, 0});
  CHECK(best_sets(result, metric_named("max_drawdown"), 1) == std::vector<std::size_t>{1});
  CHECK(rank_of(result, metric_named("sharpe"), 3) == 2);
  CHECK(rank_of(result, metric_named("sharpe"), 0) == 4);
}

}  // namespace lockstep::test
