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

inline constexpr unsigned long long bits_of_one = 0x3ffULL << fraction_bits;
/// Adding it puts a small whole number into the last bits of a double.
inline constexpr double whole_in_last_bits = 0x1p52;

// These three work on the bits of a double, or of all lanes. The first two write a normal number as
// 2^k m, with m within a factor of sqrt 2 of 1.

/// Gives k + exponent_bias + whole_in_last_bits.
struct Exponent {
  template <class Bits>
  LOCKSTEP_FN Bits operator()(const Bits& bits) const {
    constexpr unsigned long long root_of_a_half = 0x3fe6a09e667f3bcd;
    return ((bits + (bits_of_one - root_of_a_half)) >> fraction_bits) | (0x433ULL << fraction_bits);
  }
};
struct Mantissa {
  template <class Bits>
  LOCKSTEP_FN Bits operator()(const Bits& bits) const {
    return bits - (Exponent()(bits) << fraction_bits) + bits_of_one;
  }
};
struct LastBitsAsExponent {
  template <class Bits>
  LOCKSTEP_FN Bits operator()(const Bits& bits) const {
    return bits << fraction_bits;
  }
};

/// `exponent` must be that of a normal double, from -1022 to 1023.
template <class Real>
LOCKSTEP_FN Real two_to_the(const Real& exponent) {
  return change_bits(exponent + (whole_in_last_bits + exponent_bias), LastBitsAsExponent());
}

/// The logarithm of 2^k m is k ln 2 + 2 atanh((m - 1) / (m + 1)).
template <class Real>
LOCKSTEP_FN Real logarithm(const Real& value) {
  const Mask<Real> is_tiny = value < 0x1p-1022;
  const Real normal = select(is_tiny, value * 0x1p52, value);
  const Real excess = change_bits(normal, Mantissa()) - 1.0;
  const Real exponent = change_bits(normal, Exponent()) - (whole_in_last_bits + exponent_bias) -
                        select(is_tiny, Real(fraction_bits), Real(0.0));

  const Real ratio = excess / (2.0 + excess);
  Real series = 0.0;
  LOCKSTEP_UNROLL(10)
  for (int odd = 21; odd > 1; odd -= 2) series = (series + 2.0 / odd) * (ratio * ratio);
  const Real of_finite =
      exponent * ln2_head + (excess - (ratio * (excess - series) - exponent * ln2_tail));
  return select(value > 0.0, select(value == infinity, value, of_finite),
                select(value == 0.0, Real(-infinity), Real(undefined)));
}

/// e^(k ln 2 + r) is 2^k e^r, and Taylor's series is short for the small r.
template <class Real>
LOCKSTEP_FN Real power_of_e(const Real& any) {
  // Past these bounds the result is 0 or infinity already.
  const Real value = lesser(greater(any, Real(-750.0)), Real(710.0));
  const Real twos = round_down(value * (1.0 / (ln2_head + ln2_tail)) + 0.5);
  const Real rest = (value - twos * ln2_head) - twos * ln2_tail;
  Real series = 1.0;
  LOCKSTEP_UNROLL(12)
  for (int term = 13; term > 1; --term) series = 1.0 + series * (rest * (1.0 / term));
  // The result is scaled in two steps, because 2^k itself may be out of range.
  const Real half = round_down(0.5 * twos);
  const Real power = (1.0 + series * rest) * two_to_the(half) * two_to_the(twos - half);
  return select(is_defined(any), power, Real(undefined));
}

}  // namespace math_detail

/// The natural logarithm. It is minus infinity at 0, and undefined below 0.
LOCKSTEP_FN double natural_log(double value) { return math_detail::logarithm(value); }
LOCKSTEP_FN double exponential(double value) { return math_detail::power_of_e(value); }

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
LOCKSTEP_FN Real natural_log(const Real& value) {
  return math_detail::logarithm(value);
}

template <class Real>
  requires(Real::lanes > 1)
LOCKSTEP_FN Real exponential(const Real& value) {
  return math_detail::power_of_e(value);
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
