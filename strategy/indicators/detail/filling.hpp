#pragma once

#include "strategy/lanes.hpp"

namespace lockstep {

/// Tells in which lanes a window is full, so that its latest `period` inputs are all defined. Once
/// every lane is full, a caller may skip the call for inputs that are defined in every lane.
template <class Real>
class Filling {
 public:
  LOCKSTEP_FN explicit Filling(const Real& period) : period_(period), missing_(period) {}

  LOCKSTEP_FN Mask<Real> operator()(const Real& input) {
    missing_ = select(is_defined(input), greater(missing_ - 1.0, 0.0), period_);
    return missing_ == 0.0;
  }

  LOCKSTEP_FN const Real& period() const { return period_; }

 private:
  Real period_;
  Real missing_;
};

}  // namespace lockstep
