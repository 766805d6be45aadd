#include "backtest/compiler/bundled.hpp"
#include "backtest/run/sweep.hpp"
#include "support/catch.hpp"
#include "support/markets.hpp"

namespace lockstep::test {

TEST_CASE("a bundled strategy's SIMD variant that the build left out is compiled on demand") {
  const StrategyModule& built = bundled_strategies().front();
  StrategyModule lacking = built;
  lacking.simd = {};
  const Compute portable{.backend = BackendRequest::simd, .simd = Simd::portable};
  REQUIRE_THROWS(choose_backend(lacking, portable, 2));

  const StrategyModule completed = compiling_missing_variants(lacking);
  const Market market({walking_series(1, 2000, {})}, millis_per_hour);
  const Job job = market.job({}, 0, market.rows());
  ParamSets sets{.params = built.params.size()};
  for (int fast = 2; fast < 22; ++fast)
    sets.values.insert(sets.values.end(), {1.0 * fast, 50, 0.01, 0});
  const MetricField& objective = metric_named("sharpe");
  CHECK(sweep(completed, sets, job, portable, objective).digest ==
        sweep(built, sets, job, {.backend = BackendRequest::scalar}, objective).digest);
}

}  // namespace lockstep::test
