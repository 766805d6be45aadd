// The change of a series over some candles.
#pragma once

#include "strategy/indicators/detail/ratio.hpp"
#include "strategy/indicators/ema.hpp"
#include "strategy/indicators/lag.hpp"

namespace lockstep {

/// The input minus that of `period` calls ago.
template <class Real>
class Momentum {
 public:
  LOCKSTEP_FN Momentum(Setup<Real>& setup, const Real& period) : lag_(setup, period) {}

  template <class Input>
  LOCKSTEP_FN Real operator()(const Input& input) {
    return input - lag_(input);
  }

  LOCKSTEP_FN Real warmup() const { return lag_.warmup(); }

 private:
  Lag<Real> lag_;
};

/// The input divided by that of `period` calls ago.
template <class Real>
class Rocr {
 public:
  LOCKSTEP_FN Rocr(Setup<Real>& setup, const Real& period) : lag_(setup, period) {}

  template <class Input>
  LOCKSTEP_FN Real operator()(const Input& input) {
    return ratio_or_zero(Real(input), lag_(input));
  }

  LOCKSTEP_FN Real warmup() const { return lag_.warmup(); }

 private:
  Lag<Real> lag_;
};

/// The change, in percent, of the third of three EMAs in a row.
template <class Real>
class Trix {
 public:
  LOCKSTEP_FN explicit Trix(const Real& period) : first_(period), second_(period), third_(period) {}

  LOCKSTEP_FN Real operator()(const Real& input) {
    const Real smooth = third_(second_(first_(input)));
    const Real before = previous_(smooth);
    return percent(smooth - before, before);
  }

  LOCKSTEP_FN Real warmup() const { return 3.0 * first_.warmup() - 1.0; }

 private:
  Ema<Real> first_;
  Ema<Real> second_;
  Ema<Real> third_;
  Previous<Real> previous_;
};

}  // namespace lockstep
