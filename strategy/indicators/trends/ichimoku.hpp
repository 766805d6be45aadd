#pragma once

#include "strategy/candle.hpp"
#include "strategy/indicators/bands.hpp"
#include "strategy/indicators/lag.hpp"

namespace lockstep {

template <class Real>
struct IchimokuLines {
  Real conversion;
  Real base;
  Real span_a;  ///< The cloud at this candle, which was worked out `shift` candles ago.
  Real span_b;
  Real leading_a;  ///< The cloud as it is worked out now.
  Real leading_b;
};

/// Ichimoku's lines, each the middle of a range of candles. There is no lagging span, because that
/// is a later close drawn at an earlier candle.
template <class Real>
class Ichimoku {
 public:
  LOCKSTEP_FN Ichimoku(Setup<Real>& setup, const Real& conversion, const Real& base,
                       const Real& span, const Real& shift)
      : conversion_(setup, conversion),
        base_(setup, base),
        span_(setup, span),
        shifted_a_(setup, shift),
        shifted_b_(setup, shift) {}

  template <class High, class Low>
  LOCKSTEP_FN IchimokuLines<Real> operator()(const High& high, const Low& low) {
    const Real conversion = conversion_(high, low).middle;
    const Real base = base_(high, low).middle;
    const Real a = 0.5 * (conversion + base);
    const Real b = span_(high, low).middle;
    return {conversion, base, shifted_a_(a), shifted_b_(b), a, b};
  }
  LOCKSTEP_FN IchimokuLines<Real> operator()(const Candle& candle) {
    return (*this)(candle.high, candle.low);
  }

  LOCKSTEP_FN Real warmup() const {
    const Real longest = greater(greater(conversion_.warmup(), base_.warmup()), span_.warmup());
    return longest + shifted_a_.warmup() - 1.0;
  }

 private:
  Donchian<Real> conversion_;
  Donchian<Real> base_;
  Donchian<Real> span_;
  Lag<Real> shifted_a_;
  Lag<Real> shifted_b_;
};

}  // namespace lockstep
