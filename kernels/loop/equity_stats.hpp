#pragma once

#include "strategy/candle.hpp"
#include "strategy/lanes.hpp"

namespace lockstep {

/// Drawdown and daily returns of an equity curve, in constant space. It divides only at a new peak
/// and at the end of a day.
template <class Real>
struct EquityStats {
  Real equity;
  Real peak;
  Real trough;  ///< The lowest equity since the peak.
  Real max_drawdown = 0.0;

  Real day_start_equity;
  Real daily_mean = 0.0;
  Real daily_squared_deviations = 0.0;
  Real daily_squared_losses = 0.0;
  double days = 0;
  double* daily_returns = nullptr;  ///< Where to write the next day's return, or null.

  LOCKSTEP_FN explicit EquityStats(const Real& initial)
      : equity(initial), peak(initial), trough(initial), day_start_equity(initial) {}

  LOCKSTEP_FN void record(const Real& value) {
    equity = value;
    trough = lesser(trough, value);
    const auto new_peak = value > peak;
    if (any_lane(new_peak)) [[unlikely]] {
      // This is harmless in lanes without a new peak, since their drawdown so far can only deepen.
      measure_fall();
      peak = select(new_peak, value, peak);
      trough = select(new_peak, value, trough);
    }
  }

  /// Records a run of values by their lowest and their last. None may be above the peak.
  LOCKSTEP_FN void record_below_peak(const Real& lowest, const Real& last) {
    equity = last;
    trough = lesser(trough, lowest);
  }

  /// Brings max_drawdown up to date.
  LOCKSTEP_FN void measure_fall() { max_drawdown = greater(max_drawdown, (peak - trough) / peak); }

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

}  // namespace lockstep
