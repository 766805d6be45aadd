#pragma once

#include "strategy/candle.hpp"
#include "strategy/indicators/detail/smoothing.hpp"

namespace lockstep {

/// True range: the candle's high minus its low, widened to take in the previous close.
template <class Real>
class TrueRange {
 public:
  LOCKSTEP_FN Real operator()(const Real& high, const Real& low, const Real& close) {
    const Real before = previous_close_(close);
    return defined_with(greater(before, high) - lesser(before, low), before + close);
  }
  LOCKSTEP_FN Real operator()(const Candle& candle) {
    return (*this)(candle.high, candle.low, candle.close);
  }

  LOCKSTEP_FN Real warmup() const { return 2.0; }

 private:
  Previous<Real> previous_close_;
};

/// Average true range, by Wilder's smoothing.
template <class Real>
class Atr {
 public:
  LOCKSTEP_FN explicit Atr(const Real& period) : average_(period) {}

  LOCKSTEP_FN Real operator()(const Real& high, const Real& low, const Real& close) {
    return average_(range_(high, low, close));
  }
  LOCKSTEP_FN Real operator()(const Candle& candle) {
    return (*this)(candle.high, candle.low, candle.close);
  }

  LOCKSTEP_FN Real warmup() const { return average_.warmup() + 1.0; }

 private:
  TrueRange<Real> range_;
  Wilder<Real> average_;
};

}  // namespace lockstep
