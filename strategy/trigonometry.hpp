// A sine, a cosine and an arc tangent that give the same bits on every back end. The C library's
// and CUDA's do not.
#pragma once

#include <numbers>

#include "strategy/lanes.hpp"

namespace lockstep {

inline constexpr double degrees_per_radian = 180 / std::numbers::pi;

/// The sine of an angle in degrees. Unlike radians, degrees can be reduced without any rounding.
template <class Real>
LOCKSTEP_FN Real sine_of_degrees(const Real& degrees) {
  const Real half_turns = round_down(degrees * (1.0 / 180) + 0.5);
  const Real rest = (degrees - 180.0 * half_turns) * (1.0 / degrees_per_radian);
  Real series = 1.0;
  for (int odd = 23; odd > 1; odd -= 2) {
    series = 1.0 - series * (rest * rest) * (1.0 / (odd * (odd - 1)));
  }
  const auto is_even = half_turns == 2.0 * round_down(0.5 * half_turns);
  return select(is_even, rest, -rest) * series;
}

template <class Real>
LOCKSTEP_FN Real cosine_of_degrees(const Real& degrees) {
  return sine_of_degrees(90.0 - absolute(degrees));
}

/// The angle of a slope, from -90 to 90 degrees.
template <class Real>
LOCKSTEP_FN Real arc_tangent_in_degrees(const Real& slope) {
  const auto is_steep = absolute(slope) > 1.0;
  Real tangent = select(is_steep, 1.0 / slope, slope);
  // The angle is halved twice, which makes the series short.
  for (int step = 0; step < 2; ++step) tangent /= 1.0 + square_root(1.0 + tangent * tangent);
  Real series = 0.0;
  for (int odd = 23; odd > 0; odd -= 2) series = 1.0 / odd - series * (tangent * tangent);
  const Real angle = tangent * series * (4 * degrees_per_radian);
  return select(is_steep, select(slope < 0.0, -90.0, 90.0) - angle, angle);
}

}  // namespace lockstep
