#pragma once

#include "strategy/lanes.hpp"

namespace lockstep {

/// The latest input that was defined.
template <class Real>
class LastDefined {
 public:
  LOCKSTEP_FN Real operator()(const Real& input) {
    value_ = select(is_defined(input), input, value_);
    return value_;
  }

  LOCKSTEP_FN Real warmup() const { return 1.0; }

 private:
  Real value_ = undefined;
};

}  // namespace lockstep
