// Wilder's directional movement: +DI, -DI and ADX.
#pragma once

#include "strategy/candle.hpp"
#include "strategy/indicators/atr.hpp"
#include "strategy/indicators/detail/smoothing.hpp"

namespace lockstep {

template <class Real>
struct Directions {
  Real plus;
  Real minus;
};

/// One candle's +DM and -DM. Only the greater of the high's rise and the low's fall counts.
template <class Real>
LOCKSTEP_FN Directions<Real> directional_movement(const Real& rise, const Real& fall) {
  return {select(rise > fall, greater(rise, 0.0), 0.0),
          select(fall > rise, greater(fall, 0.0), 0.0)};
}

/// +DI and -DI: each smoothed movement as a percentage of the smoothed true range.
template <class Real>
class Directional {
 public:
  LOCKSTEP_FN explicit Directional(const Real& period)
      : plus_(period, Seed::smoothed_sum), minus_(plus_), range_(plus_) {}

  LOCKSTEP_FN Directions<Real> operator()(const Real& high, const Real& low, const Real& close) {
    const Real rise = high - previous_high_(high);
    const Real fall = previous_low_(low) - low;
    const Directions<Real> moved = directional_movement(rise, fall);
    const Real range = defined_with(true_range_(high, low, close), rise + fall);
    const Real ranges = range_(range);
    return {percent(plus_(defined_with(moved.plus, range)), ranges),
            percent(minus_(defined_with(moved.minus, range)), ranges)};
  }
  LOCKSTEP_FN Directions<Real> operator()(const Candle& candle) {
    return (*this)(candle.high, candle.low, candle.close);
  }

  LOCKSTEP_FN Real warmup() const { return range_.warmup() + 1.0; }

 private:
  Previous<Real> previous_high_;
  Previous<Real> previous_low_;
  TrueRange<Real> true_range_;
  Wilder<Real> plus_;
  Wilder<Real> minus_;
  Wilder<Real> range_;
};

template <class Real>
struct AdxLines {
  Real adx;
  Real plus;
  Real minus;
};

/// Average directional index: the gap between +DI and -DI as a percentage of their sum, smoothed.
template <class Real>
class Adx {
 public:
  LOCKSTEP_FN explicit Adx(const Real& period) : directional_(period), average_(period) {}

  LOCKSTEP_FN AdxLines<Real> operator()(const Real& high, const Real& low, const Real& close) {
    const Directions<Real> index = directional_(high, low, close);
    const Real gap = absolute(index.plus - index.minus);
    const Real adx = average_(percent(gap, index.plus + index.minus));
    return {adx, defined_with(index.plus, adx), defined_with(index.minus, adx)};
  }
  LOCKSTEP_FN AdxLines<Real> operator()(const Candle& candle) {
    return (*this)(candle.high, candle.low, candle.close);
  }

  LOCKSTEP_FN Real warmup() const { return directional_.warmup() + average_.warmup() - 1.0; }

 private:
  Directional<Real> directional_;
  Wilder<Real> average_;
};

}  // namespace lockstep
