// Spaces, formulas and samplers, on functions whose optimum is known.
#include "backtest/search/search.hpp"

#include <cmath>
#include <set>

#include "backtest/validation/statistics/statistics.hpp"
#include "base/json.hpp"
#include "support/catch.hpp"
#include "support/markets.hpp"

namespace lockstep::test {
namespace {

using Landscape = std::function<std::vector<double>(const Point&)>;

StudyPlan plan_of(SearchSettings settings) {
  if (settings.space.empty())
    settings.space = {"stop", "roi_0", "roi_1", "roi_2", "minutes_1", "minutes_2"};
  return {std::move(settings), StrategyChoice::named("ema_roi")};
}

std::vector<Scored> explore(Search& search, int rounds, const Landscape& landscape) {
  std::vector<Scored> all;
  for (int round = 0; round < rounds; ++round) {
    std::vector<Scored> batch;
    for (const Point& point : search.ask()) batch.push_back({point, landscape(point)});
    search.tell(batch);
    all.insert(all.end(), batch.begin(), batch.end());
  }
  return all;
}

std::vector<double> bowl_at_a_third(const Point& point) {
  double squares = 0;
  for (const double value : point) squares += std::pow(value - 1.0 / 3, 2);
  return {-squares};
}

double best_in(const StudyPlan& plan, int rounds, const Landscape& landscape) {
  Search search(plan, 0);
  return std::ranges::max(explore(search, rounds, landscape), {}, &Scored::scores).scores.front();
}

std::vector<double> values_tried(const std::string& range, const std::string& sampler, int rounds) {
  const StudyPlan plan =
      plan_of({.space = {range}, .searches = {sampler + ":sharpe"}, .grid_levels = 5});
  Search search(plan, 0);
  std::vector<double> values;
  for (const Scored& one : explore(search, rounds, bowl_at_a_third)) {
    values.push_back(plan.space.params_at(one.point)[plan.space.dimensions().front().index()]);
  }
  return values;
}

}  // namespace

TEST_CASE("each kind of range gives its values, and no others") {
  CHECK(values_tried("fast=3:5", "grid", 2) == std::vector<double>{3, 4, 5});
  CHECK(values_tried("fast=50,10,20,10", "grid", 1) == std::vector<double>{10, 20, 50});
  CHECK(values_tried("stop=0.01:0.03:0.01", "grid", 1) == std::vector{0.01, 0.02, 0.03});
  CHECK(values_tried("stop=0:0.1", "grid", 1) == std::vector{0.0, 0.025, 0.05, 0.075, 0.1});
  CHECK(values_tried("roi_0=0.0001:1:log", "grid", 1) ==
        std::vector{0.0001, 0.001, 0.01, 0.1, 1.0});

  const std::vector<double> whole = values_tried("fast=2:9", "sobol", 1);
  for (int value = 2; value <= 9; ++value) CHECK(std::ranges::count(whole, value) == 8);
  CHECK(percentile(values_tried("stop=0.0001:0.01:log", "random", 50), 0.5) ==
        Approx(0.001).epsilon(0.15));
  const std::vector<double> spread = values_tried("fast=5:40:log", "nsga2", 20);
  CHECK((std::ranges::min(spread) >= 5 && std::ranges::max(spread) <= 40));
}

TEST_CASE("a wrong plan is refused with its cause") {
  const auto refused = [](const SearchSettings& settings, const char* cause) {
    CHECK_THROWS_WITH(plan_of(settings), has(cause));
  };
  for (const auto& [range, cause] :
       std::map<std::string, const char*>{{"fsat=1:2", "fast"},
                                          {"fast=9:3", "smaller first"},
                                          {"fast=1:9", "fast"},
                                          {"fast=2.5,3", "fast"},
                                          {"stop=0:0.1:log", "above 0"},
                                          {"fast=", "not a number"},
                                          {"fast=2:9:lgo", "first:last"}}) {
    refused({.space = {range}}, cause);
  }
  refused({.space = {"fast", "fast=2:9"}}, "two ranges");
  for (const auto& [search, cause] :
       std::map<std::string, const char*>{{"de", "sampler:objective"},
                                          {"cma:sharpe", "not known"},
                                          {"de:sharp", "sharpe"},
                                          {"de:sharpe,fees", "take nsga2"},
                                          {"de:", "is empty"},
                                          {"de:sharpe +", "cannot be read"},
                                          {"de:sin(1)", "cannot be read"},
                                          {"de:worst(sharpe) + worst(fees)", "whole objective"}}) {
    refused({.searches = {search}}, cause);
  }
  refused({.constraints = {"5 < fast <= 10"}}, "compares twice");
  refused({.constraints = {"fast = 3"}}, "lone =");
  refused({.constraints = {"stop < 0,5"}}, "comma");
  refused({.searches = {"grid:sharpe"}, .narrow = true}, "a grid stays");
}

TEST_CASE("objectives read metrics, parameters and folds") {
  const Metrics whole{.trades = 16,
                      .total_return = 0.6,
                      .max_drawdown = 0.2,
                      .sharpe = 2,
                      .sortino = undefined,
                      .win_rate = undefined};
  const std::vector<Metrics> folds{{.max_drawdown = 0.1, .sharpe = 3},
                                   {.max_drawdown = 0.3, .sharpe = -1},
                                   {.sharpe = 0.5, .sortino = undefined}};
  const StrategyChoice strategy = ema_cross(5, 20);
  const auto score = [&](const char* text) {
    return Objective(text, strategy.module->params).score(strategy.params, whole, folds);
  };
  CHECK(score("return") == 0.6);
  CHECK(score("return_over_drawdown") == about(3));
  CHECK(score("max_drawdown") == -0.2);
  CHECK(score("sharpe * sqrt(min(trades, 100)) - slow / fast") == 4);
  CHECK(score("trades >= 10 && fast != 4 ? 2^3 : 0") == 8);
  CHECK(score("(max_drawdown < 30%) + (return > 50%*2) + 25%") == 1.25);
  CHECK(score("worst(sharpe)") == -1);
  CHECK(score("worst(max_drawdown)") == -0.3);
  CHECK(score(" median (2 * (sharpe))") == 1);
  CHECK(score("sortino") == about(1.6e12));
  for (const char* text : {"max(1, win_rate)", "1 / (trades - 16)", "median(sortino)"})
    CHECK(std::isnan(score(text)));
  CHECK(split_objectives("min(a,b),c") == std::vector<std::string>{"min(a,b)", "c"});
}

TEST_CASE("Sobol's points fill every cell of a square once") {
  const StudyPlan plan = plan_of({.searches = {"sobol:sharpe"}, .seed = GENERATE(1U, 2U)});
  Search search(plan, 0);
  std::set<std::pair<int, int>> cells;
  for (const Scored& one : explore(search, 4, bowl_at_a_third)) {
    cells.emplace(static_cast<int>(16 * one.point[0]), static_cast<int>(16 * one.point[1]));
  }
  CHECK(cells.size() == 256);
}

TEST_CASE("a saved search goes on as it would have, and keeps to its constraints") {
  const std::string sampler = GENERATE("grid", "random", "sobol", "de", "nsga2");
  const StudyPlan plan = plan_of({.searches = {sampler + ":sharpe"},
                                  .constraints = {"roi_1 < roi_0"},
                                  .population = 16,
                                  .patience = 4,
                                  .narrow = sampler != "grid",
                                  .grid_levels = 5});
  Search unbroken(plan, 0);
  explore(unbroken, 11, bowl_at_a_third);
  Search resumed(plan, 0);
  resumed.load(parse_json(unbroken.save().dump()));
  const std::vector<Scored> expected = explore(unbroken, 20, bowl_at_a_third);
  CHECK(scored_json(explore(resumed, 20, bowl_at_a_third)) == scored_json(expected));
  CHECK(std::ranges::count_if(
            expected, [](const Scored& one) { return one.point[2] < one.point[1]; }) == 320);
}

TEST_CASE("adaptive searches come far nearer to an optimum than random ones") {
  for (std::uint64_t seed = 1; seed <= 5; ++seed) {
    const auto best = [seed](const char* search, bool narrow = false) {
      return best_in(plan_of({.searches = {search}, .narrow = narrow, .seed = seed}), 32,
                     bowl_at_a_third);
    };
    const double by_chance = best("random:sharpe");
    CHECK(best("de:sharpe") > by_chance / 50);
    CHECK(best("nsga2:sharpe") > by_chance / 10);
    CHECK(best("sobol:sharpe", true) > by_chance);
  }
}

TEST_CASE("NSGA-II spreads along the front of ZDT1") {
  const StudyPlan plan = plan_of({.searches = {"nsga2:sharpe,fees"}, .patience = 1000});
  Search search(plan, 0);
  explore(search, 100, [](const Point& point) {
    const double away = 1 + 9 * mean_of(std::span(point).subspan(1));
    return std::vector{-point[0], -away * (1 - std::sqrt(point[0] / away))};
  });
  std::set<int> tenths;
  for (const Scored& one : scored_from(search.save()["sampler"]["population"])) {
    CHECK(-one.scores[1] == Approx(1 - std::sqrt(-one.scores[0])).margin(0.05));
    tenths.insert(static_cast<int>(-9.99 * one.scores[0]));
  }
  CHECK(tenths.size() == 10);
}

TEST_CASE("a stuck search restarts, and one that may widen leaves its range") {
  const StudyPlan flat = plan_of({.searches = {"de:sharpe"}, .patience = 5});
  Search stuck(flat, 0);
  explore(stuck, 13, [](const Point&) { return std::vector{1.0}; });
  CHECK(stuck.save()["restarts"] == 2);

  const bool widen = GENERATE(false, true);
  const StudyPlan plan = plan_of({.space = {"stop=0.1:0.2"},
                                  .searches = {GENERATE("de:sharpe", "sobol:sharpe")},
                                  .narrow = true,
                                  .widen = widen});
  CHECK(best_in(plan, 200, [&](const Point& point) {
          return std::vector{plan.space.params_at(point)[2]};
        }) == Approx(widen ? 0.5 : 0.2).margin(0.001));
}

}  // namespace lockstep::test
