// Ehlers' measure of the dominant cycle, from "Rocket Science for Traders". The indicators of this
// folder are built on it.
#pragma once

#include "strategy/indicators/statistics/last_defined.hpp"
#include "strategy/trigonometry.hpp"

namespace lockstep {

/// The latest few values of a series, which start as zeros.
template <class Real, int Length>
class Taps {
 public:
  LOCKSTEP_FN Taps() {
    for (Real& value : values_) value = 0.0;
  }

  LOCKSTEP_FN void push(const Real& value) {
    LOCKSTEP_UNROLL(8)
    for (int age = Length - 1; age > 0; --age) values_[age] = values_[age - 1];
    values_[0] = value;
  }
  LOCKSTEP_FN const Real& operator[](int age) const { return values_[age]; }

  /// The mean of four values with the weights 4, 3, 2 and 1.
  LOCKSTEP_FN Real weighted_mean() const {
    return 0.1 * (4.0 * values_[0] + 3.0 * values_[1] + 2.0 * values_[2] + values_[3]);
  }
  /// The Hilbert transform of seven values: the middle one, a quarter of a cycle on.
  LOCKSTEP_FN Real quarter_turn() const {
    // NOLINTNEXTLINE(modernize-use-std-numbers): it only resembles Euler's constant
    return 0.0962 * (values_[0] - values_[6]) + 0.5769 * (values_[2] - values_[4]);
  }

 private:
  Real values_[Length];  // NOLINT(modernize-avoid-c-arrays): see pack.hpp
};

/// The homodyne discriminator. It starts after `skipped` inputs, and gives results from the input
/// number `warmup` on, as TA-Lib's does. An undefined input is taken as a repeat of the last.
template <class Real>
class Homodyne {
 public:
  struct Reading {
    Mask<Real> has_started;
    Mask<Real> is_ready;
    Real price;
    Real smooth_price;
    Real in_phase;
    Real quadrature;
    Real period;
  };

  LOCKSTEP_FN Homodyne(double skipped, double warmup) : skipped_(skipped), warmup_(warmup) {}

  LOCKSTEP_FN Reading operator()(const Real& input) {
    const Real price = last_defined_(input);
    seen_ += select(is_defined(price), 1.0, 0.0);
    const auto has_started = seen_ > skipped_;
    prices_.push(price);
    // Until a lane starts, it is fed zeros, which leave the filters as they are.
    smooth_.push(select(has_started, prices_.weighted_mean(), 0.0));

    const Real gain = 0.075 * period_ + 0.54;
    detrended_.push(smooth_.quarter_turn() * gain);
    in_phase_.push(detrended_[3]);
    quadrature_.push(detrended_.quarter_turn() * gain);
    const Real i = blend(in_phase_[0] - quadrature_.quarter_turn() * gain, i_);
    const Real q = blend(quadrature_[0] + in_phase_.quarter_turn() * gain, q_);
    real_ = blend(i * i_ + q * q_, real_);
    imaginary_ = blend(i * q_ - q * i_, imaginary_);
    i_ = i;
    q_ = q;

    period_ = select(has_started, blend(measured_period(), period_), 0.0);
    smooth_period_ = 0.33 * period_ + 0.67 * smooth_period_;
    const auto is_ready = seen_ >= warmup_ && is_defined(input);
    return {has_started, is_ready, price, smooth_[0], in_phase_[0], quadrature_[0], smooth_period_};
  }

  LOCKSTEP_FN Real warmup() const { return warmup_; }

 private:
  LOCKSTEP_FN static Real blend(const Real& fresh, const Real& old) {
    return 0.2 * fresh + 0.8 * old;
  }

  LOCKSTEP_FN Real measured_period() const {
    const Real turn = arc_tangent_in_degrees(imaginary_ / real_);
    const Real period = select(imaginary_ != 0.0 && real_ != 0.0, 360.0 / turn, period_);
    const Real near_last = greater(lesser(period, 1.5 * period_), 0.67 * period_);
    return lesser(greater(near_last, 6.0), 50.0);
  }

  double skipped_;
  double warmup_;
  LastDefined<Real> last_defined_;
  Taps<Real, 4> prices_;
  Taps<Real, 7> smooth_;
  Taps<Real, 7> detrended_;
  Taps<Real, 7> in_phase_;
  Taps<Real, 7> quadrature_;
  Real seen_ = 0.0;
  Real i_ = 0.0;
  Real q_ = 0.0;
  Real real_ = 0.0;
  Real imaginary_ = 0.0;
  Real period_ = 0.0;
  Real smooth_period_ = 0.0;
};

}  // namespace lockstep
