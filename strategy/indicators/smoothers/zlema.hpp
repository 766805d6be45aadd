#pragma once

#include "strategy/indicators/ema.hpp"
#include "strategy/indicators/lag.hpp"

namespace lockstep {

/// Zero-lag EMA: the EMA of the input plus its change over (period - 1) / 2 calls.
template <class Real>
class Zlema {
 public:
  LOCKSTEP_FN Zlema(Setup<Real>& setup, const Real& period)
      : lag_(setup, 0.5 * (whole_period(period) - 1.0)), ema_(period) {}

  template <class Input>
  LOCKSTEP_FN Real operator()(const Input& input) {
    return ema_(2.0 * input - lag_(input));
  }

  LOCKSTEP_FN Real warmup() const { return lag_.warmup() + ema_.warmup() - 1.0; }

 private:
  Lag<Real> lag_;
  Ema<Real> ema_;
};

}  // namespace lockstep
