#pragma once

#include "strategy/lanes.hpp"

namespace lockstep {

/// Passes a series on until an undefined input follows a defined one, and is undefined from then
/// on. TA-Lib's smoothed indicators never recover from such a gap.
template <class Real>
class UntilGap {
 public:
  LOCKSTEP_FN Real operator()(const Real& input) {
    has_ended_ = has_ended_ || (has_begun_ && !is_defined(input));
    has_begun_ = has_begun_ || is_defined(input);
    return select(has_ended_, undefined, input);
  }

  LOCKSTEP_FN Real warmup() const { return 1.0; }

 private:
  Mask<Real> has_begun_ = false;
  Mask<Real> has_ended_ = false;
};

}  // namespace lockstep
