// Statistics of all the inputs so far. They depend on where the data starts.
#pragma once

#include "strategy/indicators/detail/common.hpp"
#include "strategy/indicators/detail/finite.hpp"

namespace lockstep {

enum class Fold : unsigned char { sum, product, highest, lowest };

/// Strategies use it by the four names below. An undefined input gives an undefined output, and is
/// skipped.
template <class Real, Fold Which>
class Cumulative {
 public:
  LOCKSTEP_FN Real operator()(const Real& input) {
    const Real next = select(has_begun_, folded(input), input);
    has_begun_ = has_begun_ || is_defined(input);
    value_ = select(is_defined(input), next, value_);
    return defined_with(next, input);
  }

  LOCKSTEP_FN Real warmup() const { return 1.0; }

 private:
  LOCKSTEP_FN Real folded(const Real& input) const {
    if constexpr (Which == Fold::sum) return value_ + input;
    if constexpr (Which == Fold::product) return value_ * input;
    return Which == Fold::highest ? greater(input, value_) : lesser(input, value_);
  }

  Real value_ = undefined;
  Mask<Real> has_begun_ = false;
};

template <class Real>
using CumulativeSum = Cumulative<Real, Fold::sum>;
template <class Real>
using CumulativeProduct = Cumulative<Real, Fold::product>;
template <class Real>
using CumulativeMax = Cumulative<Real, Fold::highest>;
template <class Real>
using CumulativeMin = Cumulative<Real, Fold::lowest>;

template <class Real>
struct MomentsSoFar {
  Real size;
  Real mean;
  Real variance;
};

/// The number, the mean and the population variance of the defined inputs, by Welford's method.
template <class Real>
class Expanding {
 public:
  LOCKSTEP_FN MomentsSoFar<Real> operator()(const Real& input) {
    const Real distance = finite_or_undefined(input) - mean_;
    const auto counts = is_defined(distance);
    count_ += select(counts, 1.0, 0.0);
    mean_ += select(counts, distance / count_, 0.0);
    squares_ += select(counts, distance * (input - mean_), 0.0);
    return {count_, select(count_ > 0.0, mean_, undefined), squares_ / count_};
  }

  LOCKSTEP_FN Real warmup() const { return 1.0; }

 private:
  Real count_ = 0.0;
  Real mean_ = 0.0;
  Real squares_ = 0.0;
};

}  // namespace lockstep
