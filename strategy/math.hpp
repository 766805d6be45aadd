// A logarithm, an exponential and powers that give the same bits on every back end. The C library's
// and CUDA's do not.
#pragma once

#include "strategy/lanes.hpp"

namespace lockstep {
namespace math_detail {

inline constexpr double infinity = __builtin_inf();
// ln 2 in two parts. The head has so few bits that its product with an exponent is exact.
inline constexpr double ln2_head = 0x1.62e42feep-1;  // NOLINT(modernize-use-std-numbers)
inline constexpr double ln2_tail = 0x1.a39ef35793c76p-33;
inline constexpr int fraction_bits = 52;
inline constexpr int exponent_bias = 1023;

template <class To, class From>
LOCKSTEP_FN To same_bits(From from) {
  To to = 0;
  __builtin_memcpy(&to, &from, sizeof(to));
  return to;
}

/// `exponent` must be that of a normal double, from -1022 to 1023.
LOCKSTEP_FN double two_to_the(int exponent) {
  return same_bits<double>(static_cast<long long>(exponent + exponent_bias) << fraction_bits);
}

/// The logarithm of a positive, finite number. Written as 2^k m, with m within a factor of sqrt 2
/// of 1, its logarithm is k ln 2 + 2 atanh((m - 1) / (m + 1)).
LOCKSTEP_FN double log_of_finite(double value) {
  const int lift = value < two_to_the(1 - exponent_bias) ? fraction_bits : 0;
  const auto bits = same_bits<long long>(value * two_to_the(lift));
  const long long twos = (bits - same_bits<long long>(0x1.6a09e667f3bcdp-1)) >> fraction_bits;
  const double excess = same_bits<double>(bits - (twos << fraction_bits)) - 1.0;

  const double ratio = excess / (2.0 + excess);
  double series = 0;
  for (int odd = 21; odd > 1; odd -= 2) series = (series + 2.0 / odd) * (ratio * ratio);
  const auto exponent = static_cast<double>(twos - lift);
  return exponent * ln2_head + (excess - (ratio * (excess - series) - exponent * ln2_tail));
}

/// e^(k ln 2 + r) is 2^k e^r, and Taylor's series is short for the small r.
LOCKSTEP_FN double exponential_of_moderate(double value) {
  const double twos = round_down(value * (1.0 / (ln2_head + ln2_tail)) + 0.5);
  const double rest = (value - twos * ln2_head) - twos * ln2_tail;
  double series = 1;
  for (int term = 13; term > 1; --term) series = 1.0 + series * (rest * (1.0 / term));
  // The result is scaled in two steps, because 2^k itself may be out of range.
  const int half = static_cast<int>(twos) / 2;
  return (1.0 + series * rest) * two_to_the(half) * two_to_the(static_cast<int>(twos) - half);
}

}  // namespace math_detail

/// The natural logarithm. It is minus infinity at 0, and undefined below 0.
LOCKSTEP_FN double natural_log(double value) {
  if (value == 0.0) return -math_detail::infinity;
  if (value == math_detail::infinity) return value;
  return value > 0.0 ? math_detail::log_of_finite(value) : undefined;
}

LOCKSTEP_FN double exponential(double value) {
  if (!is_defined(value)) return undefined;
  // Past these bounds the result is 0 or infinity already.
  return math_detail::exponential_of_moderate(lesser(greater(value, -750.0), 710.0));
}

/// `base` to the power of `exponent`. A whole exponent up to 64 in size is done by multiplying, so
/// that small powers are exact. Otherwise the relative error is about 2e-16 times the logarithm of
/// the result. A negative base needs a whole exponent.
LOCKSTEP_FN double to_the_power(double base, double exponent) {
  const bool is_whole = exponent == round_down(exponent);
  if (is_whole && absolute(exponent) <= 64) {
    double product = 1;
    for (int left = static_cast<int>(absolute(exponent)); left != 0; left /= 2, base *= base) {
      if (left % 2 == 1) product *= base;
    }
    return exponent < 0 ? 1 / product : product;
  }
  if (base == 1) return 1;
  if (exponent == 0.5) return square_root(base);
  const double size = exponential(exponent * natural_log(is_whole ? absolute(base) : base));
  const bool is_odd = is_whole && exponent != 2 * round_down(0.5 * exponent);
  return base < 0 && is_odd ? -size : size;
}

template <class Real>
  requires(Real::lanes > 1)
LOCKSTEP_FN Real natural_log(Real value) {
  for (int index = 0; index < Real::lanes; ++index) {
    set_lane(value, index, natural_log(lane(value, index)));
  }
  return value;
}

template <class Real>
  requires(Real::lanes > 1)
LOCKSTEP_FN Real exponential(Real value) {
  for (int index = 0; index < Real::lanes; ++index) {
    set_lane(value, index, exponential(lane(value, index)));
  }
  return value;
}

/// Either number may be a plain double.
template <class Base, class Exponent, class Real = decltype(Base() * Exponent())>
  requires(Real::lanes > 1)
LOCKSTEP_FN Real to_the_power(const Base& base, const Exponent& exponent) {
  Real result = base;
  for (int index = 0; index < Real::lanes; ++index) {
    set_lane(result, index, to_the_power(lane(base, index), lane(exponent, index)));
  }
  return result;
}

}  // namespace lockstep
