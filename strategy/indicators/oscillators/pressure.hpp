// Where candles close within their range.
#pragma once

#include "strategy/candle.hpp"
#include "strategy/indicators/atr.hpp"
#include "strategy/indicators/averages.hpp"
#include "strategy/indicators/bands.hpp"
#include "strategy/indicators/detail/ratio.hpp"

namespace lockstep {

/// Williams' %R: from -100 for a close at the lowest of `period` candles, to 0 at the highest.
template <class Real>
class WilliamsR {
 public:
  LOCKSTEP_FN WilliamsR(Setup<Real>& setup, const Real& period) : range_(setup, period) {}

  template <class High, class Low>
  LOCKSTEP_FN Real operator()(const High& high, const Low& low, const Real& close) {
    const Band<Real> range = range_(high, low);
    return percent(close - range.upper, clear_difference(range.upper, range.lower));
  }
  LOCKSTEP_FN Real operator()(const Candle& candle) {
    return (*this)(candle.high, candle.low, candle.close);
  }

  LOCKSTEP_FN Real warmup() const { return range_.warmup(); }

 private:
  Donchian<Real> range_;
};

/// Williams' ultimate oscillator: how much of the true range lies below the close, over three
/// periods. The shortest weighs 4, the middle one 2 and the longest 1.
template <class Real>
class Ultimate {
 public:
  LOCKSTEP_FN Ultimate(Setup<Real>& setup, const Real& first, const Real& second, const Real& third)
      : short_(setup, lesser(lesser(first, second), third)),
        middle_(setup, greater(lesser(first, second), lesser(greater(first, second), third))),
        long_(setup, greater(greater(first, second), third)) {}

  LOCKSTEP_FN Real operator()(const Real& high, const Real& low, const Real& close) {
    const Real range = range_(high, low, close);
    const Real rise = defined_with(close - lesser(previous_close_(close), low), range);
    return (4.0 * short_(rise, range) + 2.0 * middle_(rise, range) + long_(rise, range)) / 7.0;
  }
  LOCKSTEP_FN Real operator()(const Candle& candle) {
    return (*this)(candle.high, candle.low, candle.close);
  }

  LOCKSTEP_FN Real warmup() const { return long_.rises.warmup() + 1.0; }

 private:
  struct Share {
    Sma<Real> rises;
    Sma<Real> ranges;

    LOCKSTEP_FN Share(Setup<Real>& setup, const Real& period)
        : rises(setup, period), ranges(setup, period) {}
    LOCKSTEP_FN Real operator()(const Real& rise, const Real& range) {
      return percent(rises(rise), ranges(range));
    }
  };

  TrueRange<Real> range_;
  Previous<Real> previous_close_;
  Share short_;
  Share middle_;
  Share long_;
};

/// Balance of power: the candle's body as a share of its range, from -1 to 1.
template <class Real>
class BalanceOfPower {
 public:
  LOCKSTEP_FN Real operator()(const Real& open, const Real& high, const Real& low,
                              const Real& close) const {
    return ratio_or_zero(close - open, high - low);
  }
  LOCKSTEP_FN Real operator()(const Candle& candle) const {
    return (*this)(candle.open, candle.high, candle.low, candle.close);
  }

  LOCKSTEP_FN Real warmup() const { return 1.0; }
};

}  // namespace lockstep
