#pragma once

#include "strategy/lanes.hpp"

namespace lockstep {

/// Replaces the first `count` defined inputs with undefined. TA-Lib starts the quicker of two
/// averages late, so that both give their first value on the same candle.
template <class Real>
class LateStart {
 public:
  LOCKSTEP_FN explicit LateStart(const Real& count) : left_(count) {}

  LOCKSTEP_FN Real operator()(const Real& input) {
    if (!hiding_) [[likely]] {
      return input;
    }
    const auto hides = left_ > 0.0 && is_defined(input);
    left_ -= select(hides, 1.0, 0.0);
    hiding_ = any_lane(left_ > 0.0);
    return select(hides, undefined, input);
  }

 private:
  Real left_;
  bool hiding_ = true;
};

}  // namespace lockstep
