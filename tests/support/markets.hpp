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
  double volatility = 0.005;  ///< The deviation of an hour's log return.
  double drift = 0;
  /// A further drift, whose sign flips about every 200 hours: an edge for a trend follower.
  double trend = 0;
};

/// Hourly candles of a random walk.
Series walking_series(unsigned seed, int hours, const Walk& walk);

/// The bundled strategies, followed by tests/strategies/restless.hpp.
std::vector<const StrategyModule*> strategies_under_test();

struct Scenario {
  std::vector<Series> series;
  AccountSettings terms;
  StrategyChoice strategy;
  PairListRules pair_list;

  /// The hourly market, with the PairEligibility that the pair list and the settings call for.
  Market market() const;
};

/// A random scenario of one to three pairs, with or without gaps, steps, a fixed stake, a cap on
/// positions, a stop and a target.
Scenario random_scenario(unsigned seed, int hours);

/// A random scenario for any strategy, which may also have a spread, a liquidity limit, holding
/// costs and a pair list.
Scenario random_scenario(const StrategyModule& strategy, unsigned seed, int hours);

/// A random scenario in perpetuals, in either margin mode. Its marks, funding and tiers come from
/// add_rough_contracts().
Scenario random_perpetuals(const StrategyModule& strategy, unsigned seed, int hours);

}  // namespace lockstep::test
