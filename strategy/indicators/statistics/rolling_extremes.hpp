#pragma once

#include "strategy/indicators/detail/finite.hpp"
#include "strategy/indicators/extremes.hpp"
#include "strategy/indicators/lag.hpp"
#include "strategy/indicators/statistics/cumulative.hpp"

namespace lockstep {

/// Strategies use it as RollingMax or RollingMin, below.
template <class Real, Extreme Which>
class RollingExtreme {
 public:
  LOCKSTEP_FN RollingExtreme(Setup<Real>& setup, const Real& period, const Real& min_count)
      : of_window_(setup, period), leaving_(setup, warmup()), min_count_(greater(min_count, 1.0)) {}

  template <class Input>
  LOCKSTEP_FN Real operator()(const Input& input) {
    const Input value = finite_or_undefined(input);
    count_ += one_if_defined(value) - one_if_defined(leaving_(value));
    const Input candidate = select(is_defined(value), value, worst);
    const Real of_window = of_window_(candidate);
    const Real so_far = so_far_(candidate);
    return select(count_ >= min_count_, select(is_defined(of_window), of_window, so_far),
                  undefined);
  }

  LOCKSTEP_FN Real warmup() const { return of_window_.warmup(); }

 private:
  static constexpr bool is_highest = Which == Extreme::highest;
  static constexpr double worst = (is_highest ? -1 : 1) * __builtin_inf();

  WindowExtreme<Real, Which> of_window_;
  Cumulative<Real, is_highest ? Fold::highest : Fold::lowest> so_far_;
  Lag<Real> leaving_;
  Real min_count_;
  Real count_ = 0.0;
};

/// The highest of those of the latest `period` inputs that are defined, if `min_count` of them are.
template <class Real>
using RollingMax = RollingExtreme<Real, Extreme::highest>;

/// The lowest of those of the latest `period` inputs that are defined, if `min_count` of them are.
template <class Real>
using RollingMin = RollingExtreme<Real, Extreme::lowest>;

}  // namespace lockstep
