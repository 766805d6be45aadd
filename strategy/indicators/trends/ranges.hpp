// Measures of the true range against something else.
#pragma once

#include "strategy/candle.hpp"
#include "strategy/indicators/atr.hpp"
#include "strategy/indicators/averages.hpp"
#include "strategy/indicators/bands.hpp"
#include "strategy/math.hpp"

namespace lockstep {

/// The ATR as a percentage of the close.
template <class Real>
class Natr {
 public:
  LOCKSTEP_FN explicit Natr(const Real& period) : atr_(period) {}

  LOCKSTEP_FN Real operator()(const Real& high, const Real& low, const Real& close) {
    return percent(atr_(high, low, close), close);
  }
  LOCKSTEP_FN Real operator()(const Candle& candle) {
    return (*this)(candle.high, candle.low, candle.close);
  }

  LOCKSTEP_FN Real warmup() const { return atr_.warmup(); }

 private:
  Atr<Real> atr_;
};

/// Dreiss' choppiness index: 0 if `period` candles went straight through their range, and 100 if
/// each covered all of it. The first true range is the high minus the low. While the range is
/// 0, it is infinite if the candles began with a gap, and otherwise undefined.
template <class Real>
class Choppiness {
 public:
  LOCKSTEP_FN Choppiness(Setup<Real>& setup, const Real& period)
      : mean_range_(setup, period), range_(setup, period), scale_(100.0 / natural_log(warmup())) {}

  template <class High, class Low>
  LOCKSTEP_FN Real operator()(const High& high, const Low& low, const Real& close) {
    const Real widened = true_range_(high, low, close);
    const Real path = mean_range_(select(is_defined(widened), widened, high - low)) * warmup();
    const Band<Real> range = range_(high, low);
    return scale_ * natural_log(path / (range.upper - range.lower));
  }
  LOCKSTEP_FN Real operator()(const Candle& candle) {
    return (*this)(candle.high, candle.low, candle.close);
  }

  LOCKSTEP_FN Real warmup() const { return range_.warmup(); }

 private:
  TrueRange<Real> true_range_;
  Sma<Real> mean_range_;
  Donchian<Real> range_;
  Real scale_;
};

}  // namespace lockstep
