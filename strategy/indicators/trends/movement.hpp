// The parts of Wilder's directional system that Adx does not give.
#pragma once

#include "strategy/candle.hpp"
#include "strategy/indicators/adx.hpp"
#include "strategy/indicators/lag.hpp"

namespace lockstep {

/// +DM and -DM: the sums of each direction's movement, which lose 1 / period on each candle.
template <class Real>
class Movement {
 public:
  LOCKSTEP_FN explicit Movement(const Real& period) : period_(whole_period(period)) {}

  LOCKSTEP_FN Directions<Real> operator()(const Real& high, const Real& low) {
    const Real rise = high - previous_high_(high);
    const Real fall = previous_low_(low) - low;
    const Directions<Real> moved = directional_movement(rise, fall);
    const auto counts = is_defined(rise + fall);
    seen_ += select(counts, 1.0, 0.0);
    const auto decays = seen_ >= period_;
    plus_ = select(counts, plus_ - select(decays, plus_ / period_, 0.0) + moved.plus, plus_);
    minus_ = select(counts, minus_ - select(decays, minus_ / period_, 0.0) + moved.minus, minus_);
    const auto is_known = counts && seen_ + 1.0 >= period_;
    return {select(is_known, plus_, undefined), select(is_known, minus_, undefined)};
  }
  LOCKSTEP_FN Directions<Real> operator()(const Candle& candle) {
    return (*this)(candle.high, candle.low);
  }

  LOCKSTEP_FN Real warmup() const { return greater(period_, 2.0); }

 private:
  Real period_;
  Previous<Real> previous_high_;
  Previous<Real> previous_low_;
  Real plus_ = 0.0;
  Real minus_ = 0.0;
  Real seen_ = 0.0;
};

/// The directional index, of which the ADX is the average.
template <class Real>
class Dx {
 public:
  LOCKSTEP_FN explicit Dx(const Real& period) : directional_(period) {}

  LOCKSTEP_FN Real operator()(const Real& high, const Real& low, const Real& close) {
    const Directions<Real> index = directional_(high, low, close);
    return percent(absolute(index.plus - index.minus), index.plus + index.minus);
  }
  LOCKSTEP_FN Real operator()(const Candle& candle) {
    return (*this)(candle.high, candle.low, candle.close);
  }

  LOCKSTEP_FN Real warmup() const { return directional_.warmup(); }

 private:
  Directional<Real> directional_;
};

/// The mean of the ADX and that of period - 1 candles ago.
template <class Real>
class Adxr {
 public:
  LOCKSTEP_FN Adxr(Setup<Real>& setup, const Real& period)
      : adx_(period), lag_(setup, whole_period(period) - 1.0) {}

  LOCKSTEP_FN Real operator()(const Real& high, const Real& low, const Real& close) {
    const Real adx = adx_(high, low, close).adx;
    return 0.5 * (adx + lag_(adx));
  }
  LOCKSTEP_FN Real operator()(const Candle& candle) {
    return (*this)(candle.high, candle.low, candle.close);
  }

  LOCKSTEP_FN Real warmup() const { return adx_.warmup() + lag_.warmup() - 1.0; }

 private:
  Adx<Real> adx_;
  Lag<Real> lag_;
};

}  // namespace lockstep
