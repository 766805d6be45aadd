// Averages of averages.
#pragma once

#include "strategy/indicators/averages.hpp"
#include "strategy/indicators/ema.hpp"

namespace lockstep {

/// Double exponential moving average: twice the EMA, minus the EMA of that.
template <class Real>
class Dema {
 public:
  LOCKSTEP_FN explicit Dema(const Real& period) : first_(period), second_(period) {}

  LOCKSTEP_FN Real operator()(const Real& input) {
    const Real once = first_(input);
    return 2.0 * once - second_(once);
  }

  LOCKSTEP_FN Real warmup() const { return 2.0 * first_.warmup() - 1.0; }

 private:
  Ema<Real> first_;
  Ema<Real> second_;
};

/// Triple exponential moving average: 3 EMA - 3 EMA(EMA) + EMA(EMA(EMA)).
template <class Real>
class Tema {
 public:
  LOCKSTEP_FN explicit Tema(const Real& period) : first_(period), second_(period), third_(period) {}

  LOCKSTEP_FN Real operator()(const Real& input) {
    const Real once = first_(input);
    const Real twice = second_(once);
    return third_(twice) + (3.0 * once - 3.0 * twice);
  }

  LOCKSTEP_FN Real warmup() const { return 3.0 * first_.warmup() - 2.0; }

 private:
  Ema<Real> first_;
  Ema<Real> second_;
  Ema<Real> third_;
};

/// Tillson's T3: a blend of the last four of six EMAs in a row. A `factor` of 0 gives the third
/// alone, and 1 gives a Dema applied three times.
template <class Real>
class T3 {
 public:
  LOCKSTEP_FN T3(const Real& period, const Real& factor)
      : first_(period),
        second_(period),
        third_(period),
        fourth_(period),
        fifth_(period),
        sixth_(period),
        factor_(factor) {}

  LOCKSTEP_FN Real operator()(const Real& input) {
    const Real third = third_(second_(first_(input)));
    const Real fourth = fourth_(third);
    const Real fifth = fifth_(fourth);
    const Real middle = ahead(fourth, fifth);
    return ahead(ahead(ahead(third, fourth), middle), ahead(middle, ahead(fifth, sixth_(fifth))));
  }

  LOCKSTEP_FN Real warmup() const { return 6.0 * first_.warmup() - 5.0; }

 private:
  LOCKSTEP_FN Real ahead(const Real& quick, const Real& slow) const {
    return quick + factor_ * (quick - slow);
  }

  Ema<Real> first_;
  Ema<Real> second_;
  Ema<Real> third_;
  Ema<Real> fourth_;
  Ema<Real> fifth_;
  Ema<Real> sixth_;
  Real factor_;
};

/// Triangular moving average: the middle of the window weighs most.
template <class Real>
class Trima {
 public:
  LOCKSTEP_FN Trima(Setup<Real>& setup, const Real& period)
      : first_(setup, 0.5 * (whole_period(period) + 1.0)),
        second_(setup, 0.5 * whole_period(period) + 1.0) {}

  template <class Input>
  LOCKSTEP_FN Real operator()(const Input& input) {
    return second_(first_(input));
  }

  LOCKSTEP_FN Real warmup() const { return first_.warmup() + second_.warmup() - 1.0; }

 private:
  Sma<Real> first_;
  Sma<Real> second_;
};

}  // namespace lockstep
