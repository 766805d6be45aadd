#pragma once

#include "strategy/candle.hpp"
#include "strategy/indicators/adx.hpp"
#include "strategy/indicators/trend.hpp"

namespace lockstep {

/// Wilder's parabolic stop and reverse. On each candle the level moves a share of the way to the
/// trend's extreme price. The share grows by `step` with each new extreme, up to `most`. An
/// undefined input restarts the indicator.
template <class Real>
class Sar {
 public:
  LOCKSTEP_FN Sar(const Real& step, const Real& most)
      : step_(lesser(step, most)), most_(most), share_(step_) {}

  LOCKSTEP_FN Trend<Real> operator()(const Real& high, const Real& low) {
    const Real high_before = previous_high_(high);
    const Real low_before = previous_low_(low);
    Real top = greater(high_before, high);
    Real bottom = lesser(low_before, low);
    const Real level_if_sound = defined_with(level_, high + low);
    if (any_lane(!is_defined(level_if_sound))) [[unlikely]] {
      const auto starts = !is_defined(level_if_sound);
      start(starts, high, low, high_before, low_before);
      // In a lane that starts now, the previous candle has set the level and does not also bound
      // it.
      top = select(starts, high, top);
      bottom = select(starts, low, bottom);
    }

    const auto turns_down = rising_ && low <= level_;
    const auto turns_up = !rising_ && high >= level_;
    const auto turns = turns_down || turns_up;
    rising_ = turns_up || (rising_ && !turns_down);
    const Real level = select(turns, outside(extreme_, top, bottom), level_);

    const Real reached = select(rising_, high, low);
    const auto extends = (rising_ && high > extreme_) || (!rising_ && low < extreme_);
    share_ = select(turns, step_, select(extends, lesser(share_ + step_, most_), share_));
    extreme_ = select(turns || extends, reached, extreme_);
    level_ = outside(level + share_ * (extreme_ - level), top, bottom);
    return {level, rising_ && is_defined(level)};
  }
  LOCKSTEP_FN Trend<Real> operator()(const Candle& candle) {
    return (*this)(candle.high, candle.low);
  }

  LOCKSTEP_FN Real warmup() const { return 2.0; }

 private:
  /// Starts these lanes in an uptrend, unless the second candle's directional movement is down.
  LOCKSTEP_FN void start(const Mask<Real>& lanes, const Real& high, const Real& low,
                         const Real& high_before, const Real& low_before) {
    const Real rise = high - high_before;
    const Real fall = low_before - low;
    const auto falls = directional_movement(rise, fall).minus > 0.0;
    rising_ = (lanes && !falls) || (!lanes && rising_);
    const Real level = defined_with(select(falls, high_before, low_before), rise + fall);
    level_ = select(lanes, level, level_);
    extreme_ = select(lanes, select(falls, low, high), extreme_);
    share_ = select(lanes, step_, share_);
  }

  /// Keeps a level out of the range of the last two candles. An undefined level stays undefined.
  LOCKSTEP_FN Real outside(const Real& level, const Real& top, const Real& bottom) const {
    return select(rising_, lesser(bottom, level), greater(top, level));
  }

  Real step_;
  Real most_;
  Real share_;
  Previous<Real> previous_high_;
  Previous<Real> previous_low_;
  Real level_ = undefined;
  Real extreme_ = undefined;
  Mask<Real> rising_ = false;
};

}  // namespace lockstep
