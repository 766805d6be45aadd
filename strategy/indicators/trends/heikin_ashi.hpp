#pragma once

#include "strategy/candle.hpp"
#include "strategy/indicators/detail/common.hpp"

namespace lockstep {

template <class Real>
struct SmoothPrices {
  Real open;
  Real high;
  Real low;
  Real close;
};

/// Heikin-Ashi candles. Each closes at the mean of the four prices, and opens in the middle of the
/// body of the one before.
template <class Real>
class HeikinAshi {
 public:
  LOCKSTEP_FN SmoothPrices<Real> operator()(const Real& open, const Real& high, const Real& low,
                                            const Real& close) {
    const Real last = 0.25 * (open + high + low + close);
    const Real first = defined_with(select(is_defined(next_), next_, 0.5 * (open + close)), last);
    next_ = select(is_defined(last), 0.5 * (first + last), next_);
    return {first, greater(high, greater(first, last)), lesser(low, lesser(first, last)), last};
  }
  LOCKSTEP_FN SmoothPrices<Real> operator()(const Candle& candle) {
    return (*this)(candle.open, candle.high, candle.low, candle.close);
  }

  LOCKSTEP_FN Real warmup() const { return 1.0; }

 private:
  Real next_ = undefined;
};

}  // namespace lockstep
