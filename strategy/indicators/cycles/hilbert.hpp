// The length and the phase of the dominant cycle.
#pragma once

#include "strategy/indicators/cycles/homodyne.hpp"
#include "strategy/window.hpp"

namespace lockstep {

template <class Real>
struct CycleLines {
  Real period;
  Real in_phase;
  Real quadrature;
};

/// The length of the dominant cycle in candles, and the two components of its phasor.
template <class Real>
class HilbertCycle {
 public:
  LOCKSTEP_FN CycleLines<Real> operator()(const Real& input) {
    const auto cycle = cycle_(input);
    return {select(cycle.is_ready, cycle.period, undefined),
            select(cycle.is_ready, cycle.in_phase, undefined),
            select(cycle.is_ready, cycle.quadrature, undefined)};
  }

  LOCKSTEP_FN Real warmup() const { return cycle_.warmup(); }

 private:
  Homodyne<Real> cycle_{12, 33};
};

template <class Real>
struct PhaseLines {
  Real phase;  ///< In degrees, from -45 to 315.
  Real sine;
  Real lead_sine;  ///< The sine 45 degrees further on.
  Real trendline;  ///< The mean over one cycle, smoothed.
  Mask<Real> trending;
};

/// Where in the dominant cycle the series is, and whether a trend has the upper hand over it.
template <class Real>
class HilbertPhase {
 public:
  LOCKSTEP_FN explicit HilbertPhase(Setup<Real>& setup)
      : prices_(setup, longest_cycle), smooth_(setup, longest_cycle) {}

  LOCKSTEP_FN PhaseLines<Real> operator()(const Real& input) {
    const auto cycle = cycle_(input);
    prices_.push(cycle.price);
    smooth_.push(cycle.smooth_price);
    const Sums sums = over_cycle(round_down(cycle.period + 0.5));
    means_.push(sums.mean);
    const Real trendline = means_.weighted_mean();

    const Real phase = select(cycle.has_started, phase_of(sums, cycle.period), 0.0);
    const Real sine = sine_of_degrees(phase);
    const Real lead_sine = sine_of_degrees(phase + 45.0);
    const Real lead = select(cycle.has_started, sine - lead_sine, 0.0);
    const auto crosses = (lead > 0.0 && lead_ <= 0.0) || (lead < 0.0 && lead_ >= 0.0);
    since_cross_ = select(crosses, 0.0, since_cross_) + select(cycle.has_started, 1.0, 0.0);
    const Real pace = (phase - phase_) * cycle.period / 360.0;
    const auto cycles = crosses || since_cross_ < 0.5 * cycle.period || (pace > 0.67 && pace < 1.5);
    const auto is_far =
        trendline != 0.0 && absolute((cycle.smooth_price - trendline) / trendline) >= 0.015;
    phase_ = phase;
    lead_ = lead;

    const Real none = select(cycle.is_ready, 0.0, undefined);
    return {phase + none, sine + none, lead_sine + none, trendline + none,
            cycle.is_ready && (is_far || !cycles)};
  }

  LOCKSTEP_FN Real warmup() const { return cycle_.warmup(); }

 private:
  static constexpr int longest_cycle = 50;

  struct Sums {
    Real with_sine = 0.0;
    Real with_cosine = 0.0;
    Real mean = 0.0;
  };

  /// One term of the Fourier series of the smooth prices, and the mean of the plain ones.
  LOCKSTEP_FN Sums over_cycle(const Real& length) const {
    const Real step_sine = sine_of_degrees(360.0 / length);
    const Real step_cosine = cosine_of_degrees(360.0 / length);
    // A constant adds nothing over a whole turn, and without it fewer digits are lost.
    const Real level = select(length > 1.0, smooth_.at(0), 0.0);
    Real sine = 0.0;
    Real cosine = 1.0;
    Sums sums;
    for (int age = 0; any_lane(age < length); ++age) {
      const Real swing = smooth_.at(age) - level;
      sums.with_sine += select(age < length, sine * swing, 0.0);
      sums.with_cosine += select(age < length, cosine * swing, 0.0);
      sums.mean += select(age < length, prices_.at(age), 0.0);
      const Real turned = sine * step_cosine + cosine * step_sine;
      cosine = cosine * step_cosine - sine * step_sine;
      sine = turned;
    }
    sums.mean /= greater(length, 1.0);
    return sums;
  }

  LOCKSTEP_FN Real phase_of(const Sums& sums, const Real& period) const {
    const auto is_flat = sums.with_sine == 0.0 && sums.with_cosine == 0.0;
    const Real angle =
        select(is_flat, 0.0, arc_tangent_in_degrees(sums.with_sine / sums.with_cosine));
    // The smooth price lags by one candle, which is 360 / period degrees.
    const Real phase = angle + 90.0 + 360.0 / period + select(sums.with_cosine < 0.0, 180.0, 0.0);
    return select(phase > 315.0, phase - 360.0, phase);
  }

  Homodyne<Real> cycle_{37, 64};
  Window<Real> prices_;
  Window<Real> smooth_;
  Taps<Real, 4> means_;
  Real phase_ = 0.0;
  Real lead_ = 0.0;
  Real since_cross_ = 0.0;
};

}  // namespace lockstep
