#pragma once

#include "strategy/strategy.hpp"

namespace lockstep {

/// Buys when the fast average crosses above the slow one, and sells when it crosses below.
template <class Real>
struct EmaCross {
  static constexpr const char* name = "ema_cross";
  static constexpr std::array params{int_param("fast", 12, 2, 1000), int_param("slow", 26, 2, 2000),
                                     float_param("stop", 0, 0, 0.5),
                                     float_param("target", 0, 0, 5)};

  Ema<Real> fast;
  Ema<Real> slow;
  Cross<Real> cross;
  Real stop;
  Real target;

  LOCKSTEP_FN EmaCross(const Real& fast_period, const Real& slow_period, const Real& stop_fraction,
                       const Real& target_fraction)
      : fast(fast_period), slow(slow_period), stop(stop_fraction), target(target_fraction) {}

  LOCKSTEP_FN Real warmup() const { return greater(fast.period(), slow.period()); }

  LOCKSTEP_FN void on_candle(const Candle& candle, const Position<Real>& /*position*/,
                             Orders<Real>& orders) {
    const auto crossed = cross(fast(candle.close), slow(candle.close));
    orders.enter_long(crossed.above);
    orders.exit(crossed.below);
    orders.protect(stop, target);
  }
};

}  // namespace lockstep
