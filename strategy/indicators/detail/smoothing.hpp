#pragma once

#include "strategy/indicators/detail/common.hpp"
#include "strategy/indicators/detail/finite.hpp"

namespace lockstep {

/// How the first value of a smoothing is made from its first `period` inputs.
enum class Seed : bool {
  mean,
  /// The sum of all but the last, smoothed once by the last, as in TA-Lib's directional indicators.
  smoothed_sum,
};

/// Exponential smoothing: the value moves `weight` of the way to each input. An undefined or
/// infinite input gives such an output, and leaves the value as it was.
template <class Real>
class Smoothing {
 public:
  LOCKSTEP_FN Smoothing(const Real& period, const Real& weight, Seed seed)
      : weight_(weight), period_(period), seed_(seed) {}

  template <class Input>
  LOCKSTEP_FN Real operator()(const Input& input) {
    const Real next = (input - value_) * weight_ + value_;
    if (warming_ || any_lane(!is_finite_number(input))) [[unlikely]] {
      return seed_or_skip(input, next);
    }
    value_ = next;
    return next;
  }

  LOCKSTEP_FN Real warmup() const { return period_; }

 private:
  LOCKSTEP_FN Real seed_or_skip(const Real& input, const Real& next) {
    const auto counts = is_finite_number(input) && seen_ < period_;
    seen_ += select(counts, 1.0, 0.0);
    const Real carried = seed_ == Seed::mean ? sum_ : sum_ - sum_ * weight_;
    const Real output = select(counts && seen_ >= period_, (carried + input) / period_, next);
    sum_ += select(counts, input, 0.0);
    value_ = select(is_finite_number(input), output, value_);
    warming_ = any_lane(seen_ < period_);
    return output;
  }

  Real value_ = undefined;
  Real weight_;
  Real period_;
  Real sum_ = 0.0;
  Real seen_ = 0.0;
  Seed seed_;
  bool warming_ = true;
};

/// Wilder's smoothing: an exponential average that moves 1 / period of the way to each input.
template <class Real>
class Wilder : public Smoothing<Real> {
 public:
  LOCKSTEP_FN explicit Wilder(const Real& period, Seed seed = Seed::mean)
      : Smoothing<Real>(whole_period(period), 1.0 / whole_period(period), seed) {}
};

}  // namespace lockstep
