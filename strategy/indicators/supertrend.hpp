#pragma once

#include "strategy/candle.hpp"
#include "strategy/indicators/atr.hpp"
#include "strategy/indicators/trend.hpp"

namespace lockstep {

/// Supertrend. It keeps a level `multiple` ATRs below the candle's midpoint and one above, each of
/// which only tightens until a close passes it. The lower level is in force while the trend rises,
/// as it does at the start. The trend turns when a close passes the level in force.
template <class Real>
class Supertrend {
 public:
  LOCKSTEP_FN Supertrend(const Real& period, const Real& multiple)
      : atr_(period), multiple_(multiple) {}

  LOCKSTEP_FN Trend<Real> operator()(const Real& high, const Real& low, const Real& close) {
    const Real reach = multiple_ * atr_(high, low, close);
    const Real middle = 0.5 * (high + low);
    const Real before = previous_close_(close);
    const auto defined = is_defined(reach);
    const auto started = is_defined(lower_);

    // While the ATR is undefined these comparisons are false, so the levels stay as they are.
    const Real lower = middle - reach;
    const Real upper = middle + reach;
    lower_ = select(!started || lower > lower_ || (defined && before < lower_), lower, lower_);
    upper_ = select(!started || upper < upper_ || (defined && before > upper_), upper, upper_);

    const auto turns = (rising_ && close < lower_) || (!rising_ && close > upper_);
    const auto turned = turns && defined && started;
    rising_ = (rising_ && !turned) || (!rising_ && turned);
    return {defined_with(select(rising_, lower_, upper_), reach), rising_ && defined};
  }
  LOCKSTEP_FN Trend<Real> operator()(const Candle& candle) {
    return (*this)(candle.high, candle.low, candle.close);
  }

  LOCKSTEP_FN Real warmup() const { return atr_.warmup(); }

 private:
  Atr<Real> atr_;
  Real multiple_;
  Previous<Real> previous_close_;
  Real lower_ = undefined;
  Real upper_ = undefined;
  Mask<Real> rising_ = true;
};

}  // namespace lockstep
