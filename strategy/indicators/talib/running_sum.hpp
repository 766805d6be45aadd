// Sums and means that round exactly as TA-Lib's do. Sma is more accurate. These are for strategies
// whose signals must equal TA-Lib's even where two values tie, so that the last bit decides.
#pragma once

#include "strategy/indicators/detail/common.hpp"
#include "strategy/indicators/detail/finite.hpp"
#include "strategy/window.hpp"

namespace lockstep {

/// The sum of the latest `period` inputs, as one total that is never recounted. After a gap (see
/// UntilGap) it stays undefined in a backtest, and starts again in the daemon.
template <class Real>
class RunningSum {
 public:
  LOCKSTEP_FN RunningSum(Setup<Real>& setup, const Real& period)
      : period_(whole_period(period)),
        oldest_(period_ - 1.0),
        window_(setup, oldest_.most()),
        recovers_(setup.is_live()) {}

  template <class Input>
  LOCKSTEP_FN Real operator()(const Input& input) {
    window_.push(input);
    if (recovers_ && any_lane(!is_finite_number(input))) [[unlikely]] {
      seen_ = select(Mask<Real>(is_finite_number(input)), seen_, 0.0);
      warming_ = true;
    }
    const Real sum = total_ + input;
    const Real leaving = window_.at(oldest_);
    if (warming_) [[unlikely]] {
      const auto has_begun =
          seen_ > 0.0 || (recovers_ ? is_finite_number(input) : is_defined(input));
      seen_ += select(has_begun, 1.0, 0.0);
      const auto is_full = seen_ >= period_;
      total_ = select(is_full, sum - leaving, select(has_begun, sum, 0.0));
      warming_ = any_lane(!is_full);
      return select(is_full, sum, undefined);
    }
    total_ = sum - leaving;
    return sum;
  }

  LOCKSTEP_FN Real warmup() const { return period_; }

 private:
  Real period_;
  Ages<Real> oldest_;
  Window<Real> window_;
  Real total_ = 0.0;
  Real seen_ = 0.0;
  bool warming_ = true;
  bool recovers_;
};

/// RunningSum divided by its period.
template <class Real>
class RunningMean {
 public:
  LOCKSTEP_FN RunningMean(Setup<Real>& setup, const Real& period) : sum_(setup, period) {}

  template <class Input>
  LOCKSTEP_FN Real operator()(const Input& input) {
    return sum_(input) / warmup();
  }

  LOCKSTEP_FN Real warmup() const { return sum_.warmup(); }

 private:
  RunningSum<Real> sum_;
};

}  // namespace lockstep
