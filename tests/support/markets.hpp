// Seeded markets and settings, far rougher than real ones, for property tests.
#pragma once

#include <vector>

#include "backtest/settings.hpp"
#include "base/time.hpp"
#include "kernels/market.hpp"

namespace lockstep::test {

inline constexpr Millis new_year = 1'704'067'200'000;  // 2024-01-01

constexpr Millis hour(Millis count) { return new_year + count * millis_per_hour; }

/// Hourly candles from new_year that often open away from the last close. `holes` is the share of
/// them that is left out.
Series rough_series(unsigned seed, const std::string& pair, int hours, double holes = 0);

StrategyChoice ema_cross(double fast, double slow, double stop = 0, double target = 0);

struct Scenario {
  std::vector<Series> series;
  Terms terms;
  StrategyChoice strategy;
};

/// One to three pairs; with or without holes, steps, a fixed stake, a cap, a stop and a target.
Scenario random_scenario(unsigned seed, int hours);

}  // namespace lockstep::test
