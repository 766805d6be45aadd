#pragma once

#include "strategy/candle.hpp"
#include "strategy/lanes.hpp"

namespace lockstep::inline backtester {

/// The deepest fall of an equity curve. It divides only at a new peak.
template <class Real>
struct Drawdown {
  Real peak;
  Real trough;  ///< The lowest equity since the peak.
  Real deepest = 0.0;

  LOCKSTEP_FN void record(const Real& value) {
    trough = lesser(trough, value);
    const auto new_peak = value > peak;
    if (any_lane(new_peak)) [[unlikely]] {
      // This is harmless in lanes without a new peak, since their drawdown so far can only deepen.
      measure_fall();
      peak = select(new_peak, value, peak);
      trough = select(new_peak, value, trough);
    }
  }

  /// Brings `deepest` up to date.
  LOCKSTEP_FN void measure_fall() { deepest = greater(deepest, (peak - trough) / peak); }
};

/// Drawdown and daily returns of an equity curve, in constant space.
template <class Real>
struct EquityStats {
  Real equity;
  Drawdown<Real> drawdown;

  Real day_start_equity;
  Real daily_mean = 0.0;
  Real daily_squared_deviations = 0.0;
  Real daily_squared_losses = 0.0;
  double days = 0;
  double* daily_returns = nullptr;  ///< Where to write the next day's return, or null.

  LOCKSTEP_FN explicit EquityStats(const Real& initial)
      : equity(initial), drawdown{initial, initial}, day_start_equity(initial) {}

  LOCKSTEP_FN void record(const Real& value) {
    equity = value;
    drawdown.record(value);
  }

  /// Adds the day's return by Welford's method, which stays accurate when returns barely differ.
  LOCKSTEP_FN void end_day() {
    // A ruined account has no returns: a loss over a negative equity would read as a gain.
    const Real change = select(day_start_equity > 0.0, equity / day_start_equity - 1.0, Real(0.0));
    const Real deviation = change - daily_mean;
    const Real loss = lesser(change, Real(0.0));
    days += 1;
    daily_mean += deviation * (1.0 / days);
    daily_squared_deviations += deviation * (change - daily_mean);
    daily_squared_losses += loss * loss;
    day_start_equity = equity;
    if (daily_returns != nullptr) [[unlikely]] {
      *reinterpret_cast<Real*>(daily_returns) = change;
      daily_returns += lane_count<Real>;
    }
  }
};

LOCKSTEP_FN Millis end_of_day(Millis time) { return (time / millis_per_day + 1) * millis_per_day; }

}  // namespace lockstep::inline backtester
