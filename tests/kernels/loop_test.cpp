#include <algorithm>
#include <bit>
#include <cstdint>

#include "backtest/grid.hpp"
#include "kernels/run.hpp"
#include "support/reference.hpp"
#include "support/same_trades.hpp"

namespace lockstep::test {
namespace {

Run run_scalar(const Scenario& scenario, const Market& market, std::size_t rows) {
  return run_set({.kernel = &scenario.strategy.module->scalar}, market.job(scenario.terms, 0, rows),
                 scenario.strategy.params);
}

std::vector<Trade> before_the_end(Run run) {
  std::erase_if(run.trades,
                [](const Trade& trade) { return trade.reason == ExitReason::end_of_data; });
  return run.trades;
}

bool same_bits(const Summary& left, const Summary& right) {
  using Bits = std::array<std::uint64_t, sizeof(Summary) / sizeof(double)>;
  return std::bit_cast<Bits>(left) == std::bit_cast<Bits>(right);
}

}  // namespace

TEST_CASE("the loop agrees with a plain reading of the rules") {
  const unsigned seed = GENERATE(range(0U, 150U));
  CAPTURE(seed);
  const Scenario scenario = random_scenario(seed, 500);
  const Market market(scenario.series, millis_per_hour);
  const Run run = run_scalar(scenario, market, market.rows());
  const Expected expected = reference_backtest(scenario);

  REQUIRE(expected.trades.size() > 3);
  check_same_trades(run.trades, expected.trades);
  CHECK(run.summary.final_equity == about(expected.final_equity));
  CHECK(run.summary.max_drawdown == about(expected.max_drawdown));
  CHECK(run.summary.gross_profit - run.summary.gross_loss ==
        about(expected.final_equity - scenario.terms.cash));
}

TEST_CASE("every back end and thread count gives the same bits") {
  const unsigned seed = GENERATE(range(0U, 24U));
  CAPTURE(seed);
  const Scenario scenario = random_scenario(seed, 400);
  const StrategyModule& strategy = *scenario.strategy.module;
  const Market market(scenario.series, millis_per_hour);
  const Job job = market.job(scenario.terms, seed % 2 == 0 ? 0 : 30, market.rows());
  // 135 sets fill no whole number of packs, and a pack mixes levels that are on and off.
  const ParamSets sets = expand_grid(
      scenario.strategy,
      {{0, {2, 3, 9}}, {1, {2, 5, 20, 60, 2000}}, {2, {0, 0.01, 0.03}}, {3, {0, 0.01, 0.05}}});
  const std::vector<Summary> scalar = run_sets({.kernel = &strategy.scalar}, job, sets);

  const Kernel* widest = choose_backend(strategy, {BackendRequest::simd}, 2).kernel;
  for (const Kernel* kernel : {&strategy.scalar, strategy.simd.front(), widest}) {
    for (const int threads : {1, 3}) {
      CAPTURE(kernel->lanes, threads);
      const auto summaries = run_sets({.kernel = kernel, .threads = threads}, job, sets);
      CHECK(std::ranges::equal(summaries, scalar, same_bits));
    }
    CHECK(run_set({.kernel = kernel}, job, scenario.strategy.params).trades ==
          run_set({.kernel = &strategy.scalar}, job, scenario.strategy.params).trades);
  }
}

TEST_CASE("cutting off the future changes no earlier trade") {
  const unsigned seed = GENERATE(range(0U, 20U));
  const Scenario scenario = random_scenario(seed, 500);
  const Market market(scenario.series, millis_per_hour);
  std::vector<Trade> whole = before_the_end(run_scalar(scenario, market, market.rows()));
  std::erase_if(whole, [&](const Trade& trade) { return trade.exit_time >= market.time(300); });
  CHECK(before_the_end(run_scalar(scenario, market, 300)) == whole);
}

TEST_CASE("a backtest resumed in slices makes the trades of an unbroken one") {
  const unsigned seed = GENERATE(range(0U, 20U));
  const Scenario scenario = random_scenario(seed, 500);
  const StrategyModule& strategy = *scenario.strategy.module;
  const Market market(scenario.series, millis_per_hour);
  const std::size_t pairs = market.pairs().size();

  Progress progress{scenario.terms.cash, scenario.terms.cash, std::vector<Book>(pairs)};
  std::vector<Trade> trades;
  for (std::size_t row = 0; row < market.rows(); row += seed + 1) {
    Job slice = market.job(scenario.terms, 0, std::min<std::size_t>(seed + 1, market.rows() - row));
    slice.candles = market.row(row).data();
    std::ranges::copy(resume(strategy, slice, scenario.strategy.params, progress),
                      std::back_inserter(trades));
  }
  CHECK(trades == before_the_end(run_scalar(scenario, market, market.rows())));
}

TEST_CASE("a run keeps all its trades, however many") {
  const Scenario scenario{
      {rough_series(1, "A", 60'000)}, {.taker_fee = 0, .slippage = 0}, ema_cross(2, 3)};
  const Market market(scenario.series, millis_per_hour);
  const Run run = run_scalar(scenario, market, market.rows());
  REQUIRE(run.trades.size() > 5000);
  check_same_trades(run.trades, reference_backtest(scenario).trades);
}

TEST_CASE("a sweep can be stopped") {
  const Scenario scenario = random_scenario(0, 100);
  const Market market(scenario.series, millis_per_hour);
  std::stop_source stop;
  const Supervision supervision{[&](std::size_t) { stop.request_stop(); }, stop.get_token()};
  CHECK_THROWS_AS(run_sets({.kernel = &scenario.strategy.module->scalar},
                           market.job(scenario.terms, 0, market.rows()),
                           neighbourhood(scenario.strategy), supervision),
                  Cancelled);
}

TEST_CASE("the choice of back end says why it took nothing faster") {
  const StrategyModule& strategy = bundled_strategies().front();
  CHECK(choose_backend(strategy, {}, 1).name == "scalar");
  CHECK(choose_backend(strategy, {}, 100).name == "simd");
  CHECK_THAT(choose_backend(strategy, {}, 100).fallback_reason, has("CUDA"));
  CHECK(choose_backend(strategy, {BackendRequest::scalar}, 100).fallback_reason.empty());
  CHECK(choose_backend(strategy, {BackendRequest::scalar, 8}, 3).threads == 3);
  CHECK_THROWS_WITH(choose_backend(strategy, {BackendRequest::cuda}, 100), has("no CUDA back end"));
}

}  // namespace lockstep::test
