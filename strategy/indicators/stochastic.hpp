#pragma once

#include "strategy/candle.hpp"
#include "strategy/indicators/averages.hpp"
#include "strategy/indicators/bands.hpp"

namespace lockstep {

template <class Real>
struct StochasticLines {
  Real k;
  Real d;
};

/// Fast stochastic oscillator. %K is where the close lies in the range of the latest `period`
/// candles, in percent, and %D is the mean of %K over `d_period`.
template <class Real>
class FastStochastic {
 public:
  LOCKSTEP_FN FastStochastic(Setup<Real>& setup, const Real& period, const Real& d_period)
      : range_(setup, period), d_(setup, d_period) {}

  template <class High, class Low>
  LOCKSTEP_FN StochasticLines<Real> operator()(const High& high, const Low& low,
                                               const Real& close) {
    const Band<Real> range = range_(high, low);
    const Real k = percent(close - range.lower, clear_difference(range.upper, range.lower));
    const Real d = d_(k);
    return {defined_with(k, d), d};
  }
  LOCKSTEP_FN StochasticLines<Real> operator()(const Candle& candle) {
    return (*this)(candle.high, candle.low, candle.close);
  }

  LOCKSTEP_FN Real warmup() const { return range_.warmup() + d_.warmup() - 1.0; }

 private:
  Donchian<Real> range_;
  Sma<Real> d_;
};

/// Slow stochastic oscillator. %K is the mean of the fast %K over `k_period`, and %D is the mean of
/// that over `d_period`.
template <class Real>
class SlowStochastic {
 public:
  LOCKSTEP_FN SlowStochastic(Setup<Real>& setup, const Real& period, const Real& k_period,
                             const Real& d_period)
      : fast_(setup, period, k_period), d_(setup, d_period) {}

  template <class High, class Low>
  LOCKSTEP_FN StochasticLines<Real> operator()(const High& high, const Low& low,
                                               const Real& close) {
    const Real k = fast_(high, low, close).d;
    const Real d = d_(k);
    return {defined_with(k, d), d};
  }
  LOCKSTEP_FN StochasticLines<Real> operator()(const Candle& candle) {
    return (*this)(candle.high, candle.low, candle.close);
  }

  LOCKSTEP_FN Real warmup() const { return fast_.warmup() + d_.warmup() - 1.0; }

 private:
  FastStochastic<Real> fast_;
  Sma<Real> d_;
};

}  // namespace lockstep
