// The least-squares line through the latest values of a series.
#pragma once

#include "strategy/indicators/averages.hpp"
#include "strategy/indicators/variance.hpp"
#include "strategy/trigonometry.hpp"

namespace lockstep {

template <class Real>
struct FittedLine {
  Real value;      ///< At this candle.
  Real slope;      ///< For each candle.
  Real intercept;  ///< At the oldest candle of the window.
  Real forecast;   ///< At the next candle.
  Real angle;      ///< In degrees.
};

/// Linear regression. The slope follows from how far the weighted mean leads the plain one.
template <class Real>
class Regression {
 public:
  LOCKSTEP_FN Regression(Setup<Real>& setup, const Real& period)
      : mean_(setup, period),
        weighted_(setup, period),
        scale_(6.0 / greater(warmup() - 1.0, 1.0)) {}

  template <class Input>
  LOCKSTEP_FN FittedLine<Real> operator()(const Input& input) {
    const Real mean = mean_(input);
    const Real lead = weighted_(input) - mean;
    const Real slope = lead * scale_;
    const Real value = mean + 3.0 * lead;
    return {value, slope, mean - 3.0 * lead, value + slope, arc_tangent_in_degrees(slope)};
  }

  LOCKSTEP_FN Real warmup() const { return mean_.warmup(); }

 private:
  Sma<Real> mean_;
  Wma<Real> weighted_;
  Real scale_;
};

/// Ehlers' correlation trend indicator: the correlation of the latest inputs with a rising line. It
/// is undefined while they are all equal.
template <class Real>
class Cti {
 public:
  LOCKSTEP_FN Cti(Setup<Real>& setup, const Real& period)
      : line_(setup, period),
        variance_(setup, period),
        variance_of_time_((warmup() * warmup() - 1.0) / 12.0) {}

  template <class Input>
  LOCKSTEP_FN Real operator()(const Input& input) {
    return line_(input).slope * square_root(variance_of_time_ / variance_(input));
  }

  LOCKSTEP_FN Real warmup() const { return line_.warmup(); }

 private:
  Regression<Real> line_;
  Variance<Real> variance_;
  Real variance_of_time_;
};

}  // namespace lockstep
