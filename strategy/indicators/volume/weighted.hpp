// Prices and their changes, weighted by volume.
#pragma once

#include "strategy/candle.hpp"
#include "strategy/indicators/averages.hpp"
#include "strategy/indicators/ema.hpp"

namespace lockstep {

/// Volume-weighted moving average. It is undefined while the window has no volume.
template <class Real>
class Vwma {
 public:
  LOCKSTEP_FN Vwma(Setup<Real>& setup, const Real& period)
      : money_(setup, period), volume_(setup, period) {}

  template <class Price, class Volume>
  LOCKSTEP_FN Real operator()(const Price& price, const Volume& volume) {
    return money_(price * volume) / volume_(volume);
  }
  LOCKSTEP_FN Real operator()(const Candle& candle) { return (*this)(candle.close, candle.volume); }

  LOCKSTEP_FN Real warmup() const { return money_.warmup(); }

 private:
  Sma<Real> money_;
  Sma<Real> volume_;
};

/// Elder's force index: the EMA of the close's change times the volume.
template <class Real>
class ForceIndex {
 public:
  LOCKSTEP_FN explicit ForceIndex(const Real& period) : ema_(period) {}

  LOCKSTEP_FN Real operator()(const Real& close, const Real& volume) {
    return ema_((close - previous_(close)) * volume);
  }
  LOCKSTEP_FN Real operator()(const Candle& candle) { return (*this)(candle.close, candle.volume); }

  LOCKSTEP_FN Real warmup() const { return ema_.warmup() + 1.0; }

 private:
  Previous<Real> previous_;
  Ema<Real> ema_;
};

}  // namespace lockstep
