#pragma once

#include "strategy/indicators/detail/common.hpp"

namespace lockstep {

/// `part / whole`. It is 0 if `whole` is 0, as in TA-Lib.
template <class Real>
LOCKSTEP_FN Real ratio_or_zero(const Real& part, const Real& whole) {
  return select(whole == 0.0, defined_with(Real(0.0), part), part / whole);
}

}  // namespace lockstep
