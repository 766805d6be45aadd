#pragma once

#include "strategy/candle.hpp"
#include "strategy/indicators/detail/common.hpp"
#include "strategy/window.hpp"

namespace lockstep {

/// Commodity channel index: how far the typical price is from its mean, in units of 0.015 mean
/// deviations. It is the only indicator that reads its whole window on every call.
template <class Real>
class Cci {
 public:
  LOCKSTEP_FN Cci(Setup<Real>& setup, const Real& period)
      : period_(whole_period(period)),
        length_(Ages<Real>(period_).most()),
        window_(setup, length_ - 1) {}

  template <class High, class Low, class Close>
  LOCKSTEP_FN Real operator()(const High& high, const Low& low, const Close& close) {
    const auto price = typical_price(high, low, close);
    window_.push(price);
    // Prices are summed as distances from the newest, which keeps the digits of a quiet market.
    Real sum = 0.0;
    for (int age = 0; age < length_; ++age) {
      sum += select(age < period_, window_.at(age) - price, 0.0);
    }
    const Real mean = sum / period_;
    Real distance = 0.0;
    for (int age = 0; age < length_; ++age) {
      distance += select(age < period_, absolute(window_.at(age) - price - mean), 0.0);
    }
    const auto at_mean = clear_difference(price + mean, Real(price)) == 0.0;
    return select(at_mean, 0.0, percent(-mean, 1.5 * distance / period_));
  }
  LOCKSTEP_FN Real operator()(const Candle& candle) {
    return (*this)(candle.high, candle.low, candle.close);
  }

  LOCKSTEP_FN Real warmup() const { return period_; }

 private:
  Real period_;
  int length_;
  Window<Real> window_;
};

}  // namespace lockstep
