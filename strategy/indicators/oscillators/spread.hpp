// The gap between a fast average and a slow one.
#pragma once

#include "strategy/candle.hpp"
#include "strategy/indicators/averages.hpp"
#include "strategy/indicators/ema.hpp"

namespace lockstep {

template <class Real>
struct Spread {
  Real absolute;
  Real percent;  ///< Of the slow average.
};

/// The fast EMA minus the slow one. The shorter of the two periods is taken as the fast one.
template <class Real>
class PriceOscillator {
 public:
  LOCKSTEP_FN PriceOscillator(const Real& fast, const Real& slow)
      : fast_(lesser(fast, slow)), slow_(greater(fast, slow)) {}

  LOCKSTEP_FN Spread<Real> operator()(const Real& input) {
    const Real slow = slow_(input);
    const Real gap = fast_(input) - slow;
    return {gap, percent(gap, slow)};
  }

  LOCKSTEP_FN Real warmup() const { return slow_.warmup(); }

 private:
  Ema<Real> fast_;
  Ema<Real> slow_;
};

/// Williams' awesome oscillator: the fast SMA of the candle's midpoint minus the slow one.
template <class Real>
class Awesome {
 public:
  LOCKSTEP_FN Awesome(Setup<Real>& setup, const Real& fast, const Real& slow)
      : fast_(setup, fast), slow_(setup, slow) {}

  template <class High, class Low>
  LOCKSTEP_FN Real operator()(const High& high, const Low& low) {
    const auto middle = 0.5 * (high + low);
    return fast_(middle) - slow_(middle);
  }
  LOCKSTEP_FN Real operator()(const Candle& candle) { return (*this)(candle.high, candle.low); }

  LOCKSTEP_FN Real warmup() const { return greater(fast_.warmup(), slow_.warmup()); }

 private:
  Sma<Real> fast_;
  Sma<Real> slow_;
};

}  // namespace lockstep
