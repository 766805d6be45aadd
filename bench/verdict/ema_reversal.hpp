#pragma once

#include "strategy/strategy.hpp"

namespace lockstep {

template <class Real>
struct EmaReversal {
  static constexpr const char* name = "ema_reversal";
  static constexpr const char* about = "ema_cross, which also goes short when it crosses below";
  static constexpr std::array params{int_param("fast", 12, 2, 1000), int_param("slow", 26, 2, 2000),
                                     float_param("stop", 0, 0, 0.5)};

  Ema<Real> fast_average;
  Ema<Real> slow_average;
  Cross<Real> cross;
  Real stop_fraction;

  LOCKSTEP_FN EmaReversal(const Real& fast, const Real& slow, const Real& stop)
      : fast_average(fast), slow_average(slow), stop_fraction(stop) {}

  LOCKSTEP_FN Real warmup() const { return greater(fast_average.warmup(), slow_average.warmup()); }

  LOCKSTEP_FN void on_candle(const Candle& candle, const Position<Real>& /*position*/,
                             LongShortOrders<Real>& orders) {
    const auto crossed = cross(fast_average(candle.close), slow_average(candle.close));
    orders.enter_long(crossed.above);
    orders.enter_short(crossed.below);
    orders.stop_loss(stop_fraction);
  }
};

}  // namespace lockstep

LOCKSTEP_STRATEGY(lockstep::EmaReversal);
