#pragma once

#include "strategy/indicators/detail/smoothing.hpp"

namespace lockstep {

/// Relative strength index: smoothed gains as a percentage of smoothed gains and losses. It is 50
/// until the input first moves.
template <class Real>
class Rsi {
 public:
  LOCKSTEP_FN explicit Rsi(const Real& period) : gains_(period), losses_(period) {}

  LOCKSTEP_FN Real operator()(const Real& input) {
    const Real change = input - previous_(input);
    const Real gain = greater(0.0, change);
    const Real gains = gains_(gain);
    const Real moves = gains + losses_(gain - change);
    return select(moves == 0.0, 50.0, 100.0 * (gains / moves));
  }

  LOCKSTEP_FN Real warmup() const { return gains_.warmup() + 1.0; }

 private:
  Previous<Real> previous_;
  Wilder<Real> gains_;
  Wilder<Real> losses_;
};

}  // namespace lockstep
