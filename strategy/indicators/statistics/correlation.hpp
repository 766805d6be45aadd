// How two series move together.
#pragma once

#include "strategy/indicators/detail/ratio.hpp"
#include "strategy/indicators/lag.hpp"

namespace lockstep {

template <class Real>
struct Comovement {
  Real correlation;
  Real covariance;  ///< Of the population.
  Real slope;       ///< Of the second series against the first.
};

/// Pearson's correlation of the latest `period` pairs of inputs. It is 0 if either series is flat.
/// A call takes time in proportion to the period.
template <class Real>
class Correlation {
 public:
  LOCKSTEP_FN Correlation(Setup<Real>& setup, const Real& period)
      : period_(whole_period(period)),
        length_(Ages<Real>(period_).most()),
        firsts_(setup, length_ - 1),
        seconds_(setup, length_ - 1) {}

  template <class First, class Second>
  LOCKSTEP_FN Comovement<Real> operator()(const First& first, const Second& second) {
    firsts_.push(first);
    seconds_.push(second);
    Real sum_x = 0.0;
    Real sum_y = 0.0;
    Real xx = 0.0;
    Real xy = 0.0;
    Real yy = 0.0;
    // Inputs are summed as distances from the newest, which keeps the digits of a quiet market.
    for (int age = 0; age < length_; ++age) {
      const Real x = select(age < period_, firsts_.at(age) - first, 0.0);
      const Real y = select(age < period_, seconds_.at(age) - second, 0.0);
      sum_x += x;
      sum_y += y;
      xx += x * x;
      xy += x * y;
      yy += y * y;
    }
    xx -= sum_x * sum_x / period_;
    xy -= sum_x * sum_y / period_;
    yy -= sum_y * sum_y / period_;
    return {ratio_or_zero(xy, square_root(xx * yy)), xy / period_, ratio_or_zero(xy, xx)};
  }

  LOCKSTEP_FN Real warmup() const { return period_; }

 private:
  Real period_;
  int length_;
  Window<Real> firsts_;
  Window<Real> seconds_;
};

/// The slope of the second series' returns against those of the first.
template <class Real>
class Beta {
 public:
  LOCKSTEP_FN Beta(Setup<Real>& setup, const Real& period)
      : first_(setup, 1.0), second_(setup, 1.0), correlation_(setup, period) {}

  template <class First, class Second>
  LOCKSTEP_FN Real operator()(const First& first, const Second& second) {
    return correlation_(first_(first), second_(second)).slope;
  }

  LOCKSTEP_FN Real warmup() const { return correlation_.warmup() + 1.0; }

 private:
  Roc<Real> first_;
  Roc<Real> second_;
  Correlation<Real> correlation_;
};

}  // namespace lockstep
