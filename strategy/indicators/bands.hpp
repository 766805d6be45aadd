// Bollinger bands, and Donchian and Keltner channels.
#pragma once

#include "strategy/candle.hpp"
#include "strategy/indicators/atr.hpp"
#include "strategy/indicators/detail/late_start.hpp"
#include "strategy/indicators/ema.hpp"
#include "strategy/indicators/extremes.hpp"
#include "strategy/indicators/variance.hpp"

namespace lockstep {

template <class Real>
struct Band {
  Real lower;
  Real middle;
  Real upper;
};

/// Bollinger bands: the simple moving average, and a band `deviations` population standard
/// deviations to either side.
template <class Real>
class Bollinger {
 public:
  LOCKSTEP_FN Bollinger(Setup<Real>& setup, const Real& period, const Real& deviations)
      : variance_(setup, period), deviations_(deviations) {}

  template <class Input>
  LOCKSTEP_FN Band<Real> operator()(const Input& input) {
    const Real reach = deviations_ * square_root(variance_(input));
    const Real middle = variance_.mean();
    return {middle - reach, middle, middle + reach};
  }

  LOCKSTEP_FN Real warmup() const { return variance_.warmup(); }

 private:
  Variance<Real> variance_;
  Real deviations_;
};

/// Donchian channel: the lowest low and the highest high of the latest `period` candles, including
/// this one, and their midpoint.
template <class Real>
class Donchian {
 public:
  LOCKSTEP_FN Donchian(Setup<Real>& setup, const Real& period)
      : highest_(setup, period), lowest_(setup, period) {}

  template <class High, class Low>
  LOCKSTEP_FN Band<Real> operator()(const High& high, const Low& low) {
    const Real upper = highest_(high);
    const Real lower = lowest_(low);
    return {lower, 0.5 * (lower + upper), upper};
  }
  LOCKSTEP_FN Band<Real> operator()(const Candle& candle) {
    return (*this)(candle.high, candle.low);
  }

  LOCKSTEP_FN Real warmup() const { return highest_.warmup(); }

 private:
  Highest<Real> highest_;
  Lowest<Real> lowest_;
};

/// Keltner channel: the EMA of the typical price, and a band `multiple` ATRs to either side.
template <class Real>
class Keltner {
 public:
  LOCKSTEP_FN Keltner(const Real& period, const Real& atr_period, const Real& multiple)
      : ema_(period),
        atr_(atr_period),
        multiple_(multiple),
        late_price_(warmup() - ema_.warmup()),
        late_close_(warmup() - atr_.warmup()) {}

  LOCKSTEP_FN Band<Real> operator()(const Real& high, const Real& low, const Real& close) {
    const Real reach = multiple_ * atr_(high, low, late_close_(close));
    const Real middle = defined_with(ema_(late_price_(typical_price(high, low, close))), reach);
    return {middle - reach, middle, middle + reach};
  }
  LOCKSTEP_FN Band<Real> operator()(const Candle& candle) {
    return (*this)(candle.high, candle.low, candle.close);
  }

  LOCKSTEP_FN Real warmup() const { return greater(ema_.warmup(), atr_.warmup()); }

 private:
  Ema<Real> ema_;
  Atr<Real> atr_;
  Real multiple_;
  LateStart<Real> late_price_;
  LateStart<Real> late_close_;
};

}  // namespace lockstep
