#pragma once

#include "strategy/lanes.hpp"

namespace lockstep {

/// Exponential moving average, as TA-Lib defines it: undefined until `period` inputs are in, then
/// their mean, then smoothed by 2 / (period + 1). Undefined inputs at the start are not counted, so
/// it can follow another indicator.
template <class Real>
class Ema {
 public:
  LOCKSTEP_FN explicit Ema(const Real& period) : period_(period), weight_(2.0 / (period + 1.0)) {}

  LOCKSTEP_FN Real operator()(const Real& input) {
    value_ = (input - value_) * weight_ + value_;
    if (warming_) [[unlikely]] {
      seed(input);
    }
    return value_;
  }

  LOCKSTEP_FN Real period() const { return period_; }

 private:
  LOCKSTEP_FN void seed(const Real& input) {
    const auto counts = is_defined(input) && seen_ < period_;
    seen_ += select(counts, 1.0, 0.0);
    sum_ += select(counts, input, 0.0);
    value_ = select(counts && seen_ >= period_, sum_ / period_, value_);
    warming_ = any_lane(seen_ < period_);
  }

  Real period_;
  Real weight_;
  Real value_ = undefined;
  Real sum_ = 0.0;
  Real seen_ = 0.0;
  bool warming_ = true;
};

}  // namespace lockstep
