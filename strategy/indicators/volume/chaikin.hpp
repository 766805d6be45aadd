// Chaikin's indicators, which count a candle's volume by where it closed in its range.
#pragma once

#include "strategy/candle.hpp"
#include "strategy/indicators/averages.hpp"
#include "strategy/indicators/detail/ratio.hpp"
#include "strategy/indicators/smoothers/ewm.hpp"
#include "strategy/indicators/statistics/cumulative.hpp"

namespace lockstep {

/// The whole volume for a close at the high, and its negative for one at the low.
template <class Real>
LOCKSTEP_FN Real money_flow_volume(const Real& high, const Real& low, const Real& close,
                                   const Real& volume) {
  return ratio_or_zero((close - low) - (high - close), high - low) * volume;
}

/// The accumulation/distribution line: the total of the money flow volume so far.
template <class Real>
class Accumulation {
 public:
  LOCKSTEP_FN Real operator()(const Real& high, const Real& low, const Real& close,
                              const Real& volume) {
    return total_(money_flow_volume(high, low, close, volume));
  }
  LOCKSTEP_FN Real operator()(const Candle& candle) {
    return (*this)(candle.high, candle.low, candle.close, candle.volume);
  }

  LOCKSTEP_FN Real warmup() const { return 1.0; }

 private:
  CumulativeSum<Real> total_;
};

/// A fast exponential average of Accumulation minus a slow one. Both start from its first value.
template <class Real>
class ChaikinOscillator {
 public:
  LOCKSTEP_FN ChaikinOscillator(const Real& fast, const Real& slow)
      : fast_(2.0 / (whole_period(fast) + 1.0), whole_period(fast), Adjust::none),
        slow_(2.0 / (whole_period(slow) + 1.0), whole_period(slow), Adjust::none) {}

  LOCKSTEP_FN Real operator()(const Real& high, const Real& low, const Real& close,
                              const Real& volume) {
    const Real line = line_(high, low, close, volume);
    return defined_with(fast_(line) - slow_(line), line);
  }
  LOCKSTEP_FN Real operator()(const Candle& candle) {
    return (*this)(candle.high, candle.low, candle.close, candle.volume);
  }

  LOCKSTEP_FN Real warmup() const { return greater(fast_.warmup(), slow_.warmup()); }

 private:
  Accumulation<Real> line_;
  Ewm<Real> fast_;
  Ewm<Real> slow_;
};

/// Chaikin money flow: the money flow volume of `period` candles, as a share of their volume.
template <class Real>
class Cmf {
 public:
  LOCKSTEP_FN Cmf(Setup<Real>& setup, const Real& period)
      : flow_(setup, period), volume_(setup, period) {}

  LOCKSTEP_FN Real operator()(const Real& high, const Real& low, const Real& close,
                              const Real& volume) {
    return ratio_or_zero(flow_(money_flow_volume(high, low, close, volume)), volume_(volume));
  }
  LOCKSTEP_FN Real operator()(const Candle& candle) {
    return (*this)(candle.high, candle.low, candle.close, candle.volume);
  }

  LOCKSTEP_FN Real warmup() const { return flow_.warmup(); }

 private:
  Sma<Real> flow_;
  Sma<Real> volume_;
};

}  // namespace lockstep
