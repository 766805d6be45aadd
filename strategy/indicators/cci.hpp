#pragma once

#include "strategy/candle.hpp"
#include "strategy/indicators/averages.hpp"

namespace lockstep {

/// Commodity channel index: how far the typical price is from its mean, in units of 0.015 mean
/// deviations. Alone among the indicators, it passes over its window on every call.
template <class Real>
class Cci {
 public:
  LOCKSTEP_FN Cci(Setup<Real>& setup, const Real& period) : mean_(setup, period) {}

  template <class High, class Low, class Close>
  LOCKSTEP_FN Real operator()(const High& high, const Low& low, const Close& close) {
    const auto price = typical_price(high, low, close);
    const Real mean = mean_(price);
    return percent(price - mean, 1.5 * mean_.mean_distance(mean));
  }
  LOCKSTEP_FN Real operator()(const Candle& candle) {
    return (*this)(candle.high, candle.low, candle.close);
  }

  LOCKSTEP_FN Real warmup() const { return mean_.warmup(); }

 private:
  Sma<Real> mean_;
};

}  // namespace lockstep
