#pragma once

#include "strategy/indicators/cycles/homodyne.hpp"

namespace lockstep {

template <class Real>
struct MamaLines {
  Real mama;
  Real fama;
};

/// The MESA adaptive moving average, and the average that follows it. Its weight falls from `fast`
/// to `slow` as the phase of the dominant cycle turns faster.
template <class Real>
class Mama {
 public:
  LOCKSTEP_FN Mama(const Real& fast, const Real& slow) : fast_(fast), slow_(slow) {}

  LOCKSTEP_FN MamaLines<Real> operator()(const Real& input) {
    const auto cycle = cycle_(input);
    const Real angle = arc_tangent_in_degrees(cycle.quadrature / cycle.in_phase);
    const Real phase = select(cycle.in_phase == 0.0, 0.0, angle);
    const Real turn = phase_ - phase;
    phase_ = phase;
    const Real weight = select(turn > 1.0, greater(fast_ / turn, slow_), fast_);
    mama_ = select(cycle.has_started, weight * cycle.price + (1.0 - weight) * mama_, 0.0);
    fama_ = 0.5 * weight * mama_ + (1.0 - 0.5 * weight) * fama_;
    return {select(cycle.is_ready, mama_, undefined), select(cycle.is_ready, fama_, undefined)};
  }

  LOCKSTEP_FN Real warmup() const { return cycle_.warmup(); }

 private:
  Homodyne<Real> cycle_{12, 33};
  Real fast_;
  Real slow_;
  Real phase_ = 0.0;
  Real mama_ = 0.0;
  Real fama_ = 0.0;
};

}  // namespace lockstep
