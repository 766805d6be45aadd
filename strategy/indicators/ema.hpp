#pragma once

#include "strategy/indicators/detail/smoothing.hpp"

namespace lockstep {

/// Exponential moving average. It starts as the mean of the first `period` inputs, and then moves 2
/// / (period + 1) of the way to each new input.
template <class Real>
class Ema : public Smoothing<Real> {
 public:
  LOCKSTEP_FN explicit Ema(const Real& period)
      : Smoothing<Real>(whole_period(period), 2.0 / (whole_period(period) + 1.0), Seed::mean) {}
};

}  // namespace lockstep
