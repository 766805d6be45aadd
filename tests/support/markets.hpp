// Seeded markets and settings, far rougher than real ones, for property tests.
#pragma once

#include <vector>

#include "backtest/market/pair_list.hpp"
#include "backtest/settings.hpp"
#include "base/time/time.hpp"
#include "support/rough.hpp"

namespace lockstep::test {

StrategyChoice ema_cross(double fast, double slow, double stop = 0, double target = 0);

struct Walk {
  double volatility = 0.005;  ///< Of an hour's log return.
  double drift = 0;
  /// A further drift, whose sign flips about every 200 hours: an edge for a trend follower.
  double trend = 0;
};

/// Hourly candles of a random walk.
Series walking_series(unsigned seed, int hours, const Walk& walk);

/// The bundled ones, and last tests/strategies/restless.hpp.
std::vector<const StrategyModule*> strategies_under_test();

struct Scenario {
  std::vector<Series> series;
  AccountSettings terms;
  StrategyChoice strategy;
  PairListRules pair_list;

  /// Hourly, with the outlooks that its pair list and terms call for.
  Market market() const;
};

/// One to three pairs; with or without holes, steps, a fixed stake, a cap, a stop and a target.
Scenario random_scenario(unsigned seed, int hours);

/// The same for any strategy, with or without a spread, a liquidity limit, holding costs and a pair
/// list as well.
Scenario random_scenario(const StrategyModule& strategy, unsigned seed, int hours);

}  // namespace lockstep::test
