#pragma once

#include "strategy/indicators/detail/finite.hpp"
#include "strategy/setup.hpp"

namespace lockstep {

/// Passes a series on until it has a gap, which is an infinite value or an undefined one after a
/// defined one. From then on it is undefined, since TA-Lib's smoothed indicators never recover. In
/// the daemon that would silence a strategy's signals for good, so there a gap does not last.
template <class Real>
class UntilGap {
 public:
  LOCKSTEP_FN explicit UntilGap(const Setup<Real>& setup) : recovers_(setup.is_live()) {}

  LOCKSTEP_FN Real operator()(const Real& input) {
    if (recovers_) return finite_or_undefined(input);
    const Real output = select(has_ended_, undefined, input);
    has_begun_ = has_begun_ || is_defined(input);
    has_ended_ = has_ended_ || (has_begun_ && !is_finite_number(input));
    return output;
  }

  LOCKSTEP_FN Real warmup() const { return 1.0; }

 private:
  Mask<Real> has_begun_ = false;
  Mask<Real> has_ended_ = false;
  bool recovers_;
};

}  // namespace lockstep
