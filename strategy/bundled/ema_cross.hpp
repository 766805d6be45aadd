#pragma once

#include "strategy/strategy.hpp"

namespace lockstep {

/// The simplest example: two averages and their cross, with an optional stop and target.
template <class Real>
struct EmaCross {
  static constexpr const char* name = "ema_cross";
  static constexpr const char* about =
      "Buys when the fast average crosses above the slow one, and sells when it crosses below";
  static constexpr auto traces = trace_names("fast", "slow");
  static constexpr std::array params{int_param("fast", 12, 2, 1000), int_param("slow", 26, 2, 2000),
                                     float_param("stop", 0, 0, 0.5),
                                     float_param("target", 0, 0, 5)};

  SharedSeries<Real, Ema<Real>, &Candle::close> fast;
  SharedSeries<Real, Ema<Real>, &Candle::close> slow;
  Cross<Real> cross;
  Real stop;
  Real target;

  LOCKSTEP_FN EmaCross(const Real& fast_period, const Real& slow_period, const Real& stop_fraction,
                       const Real& target_fraction)
      : fast(fast_period), slow(slow_period), stop(stop_fraction), target(target_fraction) {}

  LOCKSTEP_FN Real warmup() const { return greater(fast.warmup(), slow.warmup()); }
  LOCKSTEP_FN void list_shared(const auto& list) { list(fast, slow); }

  LOCKSTEP_FN void on_candle(const Candle& candle, const Position<Real>& /*position*/,
                             Orders<Real>& orders) {
    const Real fast_average = fast(candle);
    const Real slow_average = slow(candle);
    const auto crossed = cross(fast_average, slow_average);
    orders.enter_long(crossed.above);
    orders.exit(crossed.below);
    orders.protect(stop, target);
    orders.trace(traces["fast"], fast_average);
    orders.trace(traces["slow"], slow_average);
  }
};

}  // namespace lockstep

LOCKSTEP_STRATEGY(lockstep::EmaCross);
