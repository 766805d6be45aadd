#include "backtest/run/grid.hpp"
#include "kernels/run.hpp"
#include "support/reference.hpp"
#include "support/same_trades.hpp"

namespace lockstep::test {
namespace {

Run run_scalar(const Scenario& scenario, const Market& market, std::size_t rows) {
  return run_set({.kernel = &scenario.strategy.module->scalar}, market.job(scenario.terms, 0, rows),
                 scenario.strategy.params);
}

}  // namespace

TEST_CASE("the loop agrees with a plain reading of the rules") {
  const unsigned seed = GENERATE(range(0U, 150U));
  CAPTURE(seed);
  const Scenario scenario = random_scenario(seed, 500);
  const Market market = scenario.market();
  const Run run = run_scalar(scenario, market, market.rows());
  const Expected expected = reference_backtest(scenario);

  REQUIRE(expected.trades.size() > 3);
  check_same_trades(run.trades, expected.trades);
  CHECK(run.summary.final_equity == about(expected.final_equity));
  CHECK(run.summary.max_drawdown == about(expected.max_drawdown));
  CHECK(run.summary.gross_profit - run.summary.gross_loss ==
        about(expected.final_equity - scenario.terms.cash));
}

TEST_CASE("a run keeps all its trades, however many") {
  const Scenario scenario{
      {rough_series(1, "A", 60'000)}, {.taker_fee = 0, .slippage = 0}, ema_cross(2, 3)};
  const Market market = scenario.market();
  const Run run = run_scalar(scenario, market, market.rows());
  REQUIRE(run.trades.size() > 5000);
  check_same_trades(run.trades, reference_backtest(scenario).trades);
}

TEST_CASE("a sweep can be stopped") {
  const Scenario scenario = random_scenario(0, 100);
  const Market market = scenario.market();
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
}

}  // namespace lockstep::test
