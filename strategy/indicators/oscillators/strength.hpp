// Relatives of the RSI.
#pragma once

#include "strategy/indicators/ema.hpp"
#include "strategy/indicators/lag.hpp"
#include "strategy/indicators/rsi.hpp"
#include "strategy/indicators/stochastic.hpp"

namespace lockstep {

/// Chande's momentum oscillator, smoothed as in TA-Lib: the RSI on a scale from -100 to 100.
template <class Real>
class Cmo {
 public:
  LOCKSTEP_FN explicit Cmo(const Real& period) : rsi_(period) {}

  LOCKSTEP_FN Real operator()(const Real& input) { return 2.0 * rsi_(input) - 100.0; }

  LOCKSTEP_FN Real warmup() const { return rsi_.warmup(); }

 private:
  Rsi<Real> rsi_;
};

/// The fast stochastic of the RSI.
template <class Real>
class StochRsi {
 public:
  LOCKSTEP_FN StochRsi(Setup<Real>& setup, const Real& period, const Real& k_period,
                       const Real& d_period)
      : rsi_(period), stochastic_(setup, k_period, d_period) {}

  LOCKSTEP_FN StochasticLines<Real> operator()(const Real& input) {
    const Real strength = rsi_(input);
    return stochastic_(strength, strength, strength);
  }

  LOCKSTEP_FN Real warmup() const { return rsi_.warmup() + stochastic_.warmup() - 1.0; }

 private:
  Rsi<Real> rsi_;
  FastStochastic<Real> stochastic_;
};

/// Relative momentum index: like the RSI, with EMAs of the changes over `momentum` calls. A change
/// that is not known yet counts as none, and it is 0 until there has been a fall.
template <class Real>
class Rmi {
 public:
  LOCKSTEP_FN Rmi(Setup<Real>& setup, const Real& period, const Real& momentum)
      : lag_(setup, momentum), gains_(period), losses_(period) {}

  template <class Input>
  LOCKSTEP_FN Real operator()(const Input& input) {
    const Real change = input - lag_(input);
    const Real gains = gains_(defined_with(greater(change, 0.0), Real(input)));
    const Real losses = losses_(defined_with(greater(-change, 0.0), Real(input)));
    return select(losses == 0.0, 0.0, 100.0 - 100.0 / (1.0 + gains / losses));
  }

  LOCKSTEP_FN Real warmup() const { return gains_.warmup(); }

 private:
  Lag<Real> lag_;
  Ema<Real> gains_;
  Ema<Real> losses_;
};

}  // namespace lockstep
