#pragma once

#include "strategy/indicators/detail/common.hpp"
#include "strategy/window.hpp"

namespace lockstep {

/// The input of `period` calls ago. A period of 0 gives the input itself.
template <class Real>
class Lag {
 public:
  LOCKSTEP_FN Lag(Setup<Real>& setup, const Real& period)
      : period_(select(period >= 1.0, whole_period(period), 0.0)),
        ages_(period_),
        window_(setup, ages_.most()) {}

  template <class Input>
  LOCKSTEP_FN Real operator()(const Input& input) {
    window_.push(input);
    return window_.at(ages_);
  }

  LOCKSTEP_FN Real warmup() const { return period_ + 1.0; }

 private:
  Real period_;
  Ages<Real> ages_;
  Window<Real> window_;
};

/// Rate of change over `period` inputs, in percent.
template <class Real>
class Roc {
 public:
  LOCKSTEP_FN Roc(Setup<Real>& setup, const Real& period) : lag_(setup, period) {}

  template <class Input>
  LOCKSTEP_FN Real operator()(const Input& input) {
    const Real before = lag_(input);
    return percent(input - before, before);
  }

  LOCKSTEP_FN Real warmup() const { return lag_.warmup(); }

 private:
  Lag<Real> lag_;
};

}  // namespace lockstep
