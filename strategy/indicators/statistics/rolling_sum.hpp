// Rolling sums and means that skip undefined inputs, and round exactly as pandas' do.
#pragma once

#include "strategy/indicators/detail/common.hpp"
#include "strategy/indicators/detail/finite.hpp"
#include "strategy/window.hpp"

namespace lockstep {

enum class Total : bool { sum, mean };

/// Strategies use it as RollingSum or RollingMean, below.
template <class Real, Total Which>
class RollingTotal {
 public:
  LOCKSTEP_FN RollingTotal(Setup<Real>& setup, const Real& period, const Real& min_count)
      : period_(whole_period(period)),
        min_count_(greater(min_count, is_mean ? 1.0 : 0.0)),
        ages_(period_),
        window_(setup, ages_.most()) {}

  template <class Input>
  LOCKSTEP_FN Real operator()(const Input& input) {
    const Input entering = finite_or_undefined(input);
    window_.push(entering);
    const Real leaving = window_.at(ages_);
    add(-leaving, lost_leaving_);
    add(entering, lost_entering_);
    count_ += one_if_defined(entering) - one_if_defined(leaving);
    run_ = select(entering == latest_, run_ + 1.0, select(is_defined(entering), 1.0, run_));
    latest_ = select(is_defined(entering), entering, latest_);

    // A window of equal values gives an exact result, whatever rounding has left in the sum.
    const auto is_flat = run_ >= count_;
    Real result = sum_;
    if constexpr (is_mean) {
      negatives_ += select(entering < 0.0, 1.0, 0.0) - select(leaving < 0.0, 1.0, 0.0);
      const auto has_wrong_sign =
          (negatives_ == 0.0 && sum_ < 0.0) || (negatives_ == count_ && sum_ > 0.0);
      result = select(is_flat, latest_, select(has_wrong_sign, 0.0, sum_ / count_));
    } else {
      result = select(is_flat, latest_ * count_, sum_);
    }
    return select(count_ >= min_count_, result, undefined);
  }

  LOCKSTEP_FN Real warmup() const { return period_; }

 private:
  static constexpr bool is_mean = Which == Total::mean;

  /// Kahan's summation: what one addition loses is made up for in the next.
  LOCKSTEP_FN void add(const Real& value, Real& lost) {
    const Real corrected = value - lost;
    const Real sum = sum_ + corrected;
    lost = select(is_defined(value), (sum - sum_) - corrected, lost);
    sum_ = select(is_defined(value), sum, sum_);
  }

  Real period_;
  Real min_count_;
  Ages<Real> ages_;
  Window<Real> window_;
  Real sum_ = 0.0;
  Real lost_entering_ = 0.0;
  Real lost_leaving_ = 0.0;
  Real count_ = 0.0;
  Real negatives_ = 0.0;
  Real latest_ = 0.0;
  Real run_ = 0.0;  ///< How many of the latest defined inputs equal `latest_`.
};

/// The sum of those of the latest `period` inputs that are defined, if `min_count` of them are.
template <class Real>
using RollingSum = RollingTotal<Real, Total::sum>;

/// The mean of those of the latest `period` inputs that are defined, if `min_count` of them are.
template <class Real>
using RollingMean = RollingTotal<Real, Total::mean>;

}  // namespace lockstep
