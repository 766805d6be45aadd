// Exponential averages that speed up while the input moves in one direction.
#pragma once

#include "strategy/indicators/averages.hpp"
#include "strategy/indicators/lag.hpp"

namespace lockstep {

/// Kaufman's efficiency ratio: the change over `period` calls, as a share of the distance that the
/// input went. It is `when_flat` if the input has not moved.
template <class Real>
class Efficiency {
 public:
  LOCKSTEP_FN Efficiency(Setup<Real>& setup, const Real& period, double when_flat = 1)
      : step_(setup, period), start_(setup, step_.warmup()), when_flat_(when_flat) {}

  template <class Input>
  LOCKSTEP_FN Real operator()(const Input& input) {
    const Real distance = step_(absolute(input - previous_(input))) * step_.warmup();
    const Real change = absolute(input - start_(input));
    return select(distance == 0.0, when_flat_, lesser(1.0, change / distance));
  }

  LOCKSTEP_FN Real warmup() const { return start_.warmup(); }

 private:
  Previous<Real> previous_;
  Sma<Real> step_;
  Lag<Real> start_;
  double when_flat_;
};

/// What an adaptive average is taken to have been before its first value.
enum class StartFrom : bool { input, zero };

/// Exponential smoothing with a weight of its own for each input.
template <class Real>
class VaryingSmoothing {
 public:
  LOCKSTEP_FN explicit VaryingSmoothing(StartFrom start) : start_(start) {}

  LOCKSTEP_FN Real operator()(const Real& input, const Real& weight) {
    const Real first = start_ == StartFrom::zero ? Real(0.0) : previous_(input);
    const Real before = select(is_defined(value_), value_, first);
    const Real next = (input - before) * weight + before;
    value_ = select(is_defined(next), next, value_);
    return next;
  }

 private:
  StartFrom start_;
  Previous<Real> previous_;
  Real value_ = undefined;
};

/// Kaufman's adaptive moving average. Its speed runs from that of an EMA of 30 to one of 2,
/// squared.
template <class Real>
class Kama {
 public:
  LOCKSTEP_FN Kama(Setup<Real>& setup, const Real& period) : efficiency_(setup, period) {}

  template <class Input>
  LOCKSTEP_FN Real operator()(const Input& input) {
    const Real speed = efficiency_(input) * (2.0 / 3 - 2.0 / 31) + 2.0 / 31;
    return smoothing_(input, speed * speed);
  }

  LOCKSTEP_FN Real warmup() const { return efficiency_.warmup(); }

 private:
  Efficiency<Real> efficiency_;
  VaryingSmoothing<Real> smoothing_{StartFrom::input};
};

/// Chande's variable index dynamic average: an EMA whose weight is scaled by the efficiency ratio
/// over `momentum_period`, which is the size of his momentum oscillator.
template <class Real>
class Vidya {
 public:
  LOCKSTEP_FN Vidya(Setup<Real>& setup, const Real& period, const Real& momentum_period,
                    StartFrom start = StartFrom::input)
      : efficiency_(setup, momentum_period, 0),
        weight_(2.0 / (whole_period(period) + 1.0)),
        smoothing_(start) {}

  template <class Input>
  LOCKSTEP_FN Real operator()(const Input& input) {
    return smoothing_(input, weight_ * efficiency_(input));
  }

  LOCKSTEP_FN Real warmup() const { return efficiency_.warmup(); }

 private:
  Efficiency<Real> efficiency_;
  Real weight_;
  VaryingSmoothing<Real> smoothing_;
};

}  // namespace lockstep
