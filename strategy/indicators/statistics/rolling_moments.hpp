#pragma once

#include "strategy/indicators/detail/finite.hpp"
#include "strategy/indicators/variance.hpp"

namespace lockstep {

template <class Real>
struct Moments {
  Real mean;
  Real variance;
};

/// The mean and the variance of those of the latest `period` inputs that are defined, if
/// `min_count` of them are. The sample variance of a single input is undefined.
template <class Real>
class RollingMoments {
 public:
  LOCKSTEP_FN RollingMoments(Setup<Real>& setup, const Real& period, const Real& min_count,
                             Normalise normalise = Normalise::population)
      : full_(setup, period, normalise),
        min_count_(min_count),
        lost_degrees_(normalise == Normalise::sample ? 1.0 : 0.0),
        length_(Ages<Real>(warmup()).most()),
        window_(setup, length_ - 1),
        has_single_(any_lane(warmup() <= lost_degrees_)) {}

  template <class Input>
  LOCKSTEP_FN Moments<Real> operator()(const Input& input) {
    const Input value = finite_or_undefined(input);
    window_.push(value);
    const Real variance = full_(value);
    if (has_single_ || any_lane(!is_defined(variance))) [[unlikely]] {
      return with_gaps({full_.mean(), select(warmup() > lost_degrees_, variance, undefined)});
    }
    return {full_.mean(), variance};
  }

  LOCKSTEP_FN Real warmup() const { return full_.warmup(); }

 private:
  /// Fills in the lanes whose window is not full, by reading all of it.
  LOCKSTEP_FN Moments<Real> with_gaps(const Moments<Real>& of_full) const {
    const auto has_gaps = !is_defined(of_full.mean) && min_count_ < warmup();
    if (!any_lane(has_gaps)) return of_full;

    // Inputs are summed as distances from one of them, so that equal ones give exactly 0.
    Real anchor = undefined;
    Real count = 0.0;
    Real sum = 0.0;
    Real squares = 0.0;
    for (int age = 0; age < length_; ++age) {
      const Real value = select(age < warmup(), window_.at(age), undefined);
      anchor = select(is_defined(anchor), anchor, value);
      const Real offset = select(is_defined(value), value - anchor, 0.0);
      count += one_if_defined(value);
      sum += offset;
      squares += offset * offset;
    }
    count = select(count >= min_count_, count, undefined);
    const Real variance = greater(0.0, squares - sum * sum / count) / (count - lost_degrees_);
    return {select(has_gaps, anchor + sum / count, of_full.mean),
            select(has_gaps, variance, of_full.variance)};
  }

  Variance<Real> full_;
  Real min_count_;
  double lost_degrees_;
  int length_;
  Window<Real> window_;
  bool has_single_;
};

}  // namespace lockstep
