#pragma once

#include "strategy/indicators/detail/common.hpp"
#include "strategy/indicators/detail/finite.hpp"

namespace lockstep {

/// `weights` divides by the weights of the inputs so far. `none` gives the first input the weight
/// of all those before it, as the plain recursion does.
enum class Adjust : bool { none, weights };

/// pandas' exponentially weighted mean, in which an input weighs 1 - `alpha` times as much as the
/// next. It is defined once `min_count` inputs are. An undefined input leaves the mean as it is,
/// but ages the earlier ones.
template <class Real>
class Ewm {
 public:
  LOCKSTEP_FN Ewm(const Real& alpha, const Real& min_count, Adjust adjust = Adjust::weights)
      : alpha_(alpha), min_count_(min_count), adjusts_(adjust == Adjust::weights) {}

  LOCKSTEP_FN Real operator()(const Real& input) {
    const Real value = finite_or_undefined(input);
    const Real old = weight_ * (1.0 - alpha_);
    const Real fresh = adjusts_ ? Real(1.0) : alpha_;
    const Real blend = (old * mean_ + fresh * value) / (old + fresh);
    const Real next = select(mean_ == value || count_ == 0.0, value, blend);

    mean_ = select(is_defined(value), next, mean_);
    weight_ = select(is_defined(value), adjusts_ ? old + fresh : Real(1.0), old);
    count_ += one_if_defined(value);
    return select(count_ >= min_count_, mean_, undefined);
  }

  /// The period of the Ema with this weight, although the mean may be defined sooner.
  LOCKSTEP_FN Real warmup() const { return whole_period(greater(min_count_, 2.0 / alpha_ - 0.5)); }

 private:
  Real alpha_;
  Real min_count_;
  bool adjusts_;
  Real mean_ = undefined;
  Real weight_ = 0.0;
  Real count_ = 0.0;
};

}  // namespace lockstep
