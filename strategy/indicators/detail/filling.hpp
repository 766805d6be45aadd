#pragma once

#include "strategy/lanes.hpp"

namespace lockstep {

/// Tells in which lanes the latest `period` inputs are all defined. While that holds in every lane,
/// it need not be told of an input that is defined in every lane.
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
