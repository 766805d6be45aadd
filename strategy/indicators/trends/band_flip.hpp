// Supertrend's rule on any price and any band, in the two forms that libraries give it.
#pragma once

#include "strategy/indicators/detail/common.hpp"
#include "strategy/indicators/trend.hpp"

namespace lockstep {

/// Each side of the band only tightens until the price has passed it. The trend starts as falling,
/// and turns when the price passes the side in force, as tightened on this candle.
template <class Real>
class BandFlip {
 public:
  LOCKSTEP_FN Trend<Real> operator()(const Real& price, const Real& lower, const Real& upper) {
    const Real before = previous_(price);
    const auto defined = is_defined(price + lower + upper);
    // Where the two sides have met, the trend counts as falling.
    const auto was_rising = level_ < upper_ || level_ > upper_;
    const auto starts = !is_defined(level_);
    lower_ = select(defined && (starts || lower > lower_ || before < lower_), lower, lower_);
    upper_ = select(defined && (starts || upper < upper_ || before > upper_), upper, upper_);
    const auto rising = (was_rising && price >= lower_) || (!was_rising && price > upper_);
    level_ = select(defined, select(rising, lower_, upper_), level_);
    return {select(defined, level_, undefined), defined && rising};
  }

  LOCKSTEP_FN Real warmup() const { return 1.0; }

 private:
  Previous<Real> previous_;
  Real lower_ = undefined;
  Real upper_ = undefined;
  Real level_ = undefined;
};

/// The trend starts as rising, and takes the direction in which the price leaves the band of the
/// candle before. While the price stays inside, the side in force only tightens.
template <class Real>
class BandBreak {
 public:
  LOCKSTEP_FN Trend<Real> operator()(const Real& price, const Real& lower, const Real& upper) {
    const auto is_above = price > upper_;
    const auto is_inside = !is_above && !(price < lower_);
    rising_ = is_above || (is_inside && rising_);
    lower_ = select(is_inside && rising_, greater(lower_, lower), lower);
    upper_ = select(is_inside && !rising_, lesser(upper_, upper), upper);
    const Real level = select(rising_, lower_, upper_);
    return {level, rising_ && is_defined(level)};
  }

  LOCKSTEP_FN Real warmup() const { return 1.0; }

 private:
  Real lower_ = undefined;
  Real upper_ = undefined;
  Mask<Real> rising_ = true;
};

}  // namespace lockstep
