// The operations that a strategy may use on its number type, `Real`.
//
// `Real` is a double in live trading, in a single backtest and in a GPU thread. In a sweep it is a
// Pack of doubles, with one "lane" for each parameter set. Code that is written with these
// operations gives the same bits in all of them.
#pragma once

#include <limits>
#include <utility>

#define LOCKSTEP_PRAGMA(text) _Pragma(#text)
#ifdef __CUDACC__
#define LOCKSTEP_UNROLL(most) LOCKSTEP_PRAGMA(unroll most)
#define LOCKSTEP_FN __host__ __device__ __forceinline__
#define LOCKSTEP_OUT_OF_LINE __host__ __device__ __noinline__
#else
#define LOCKSTEP_UNROLL(most) LOCKSTEP_PRAGMA(GCC unroll most)
// Always inlined: an out-of-line copy compiled for AVX2 could be linked into the portable path.
#define LOCKSTEP_FN inline __attribute__((always_inline))
// All that it calls is inlined, the copy constructors that the compiler writes included.
#define LOCKSTEP_OUT_OF_LINE __attribute__((noinline, flatten))
#endif

namespace lockstep {

/// The result of comparing two Reals: a bool for a double, and one truth value per lane for a Pack.
template <class Real>
using Mask = decltype(std::declval<Real>() < std::declval<Real>());

/// A missing value, such as an indicator's during its warm-up. It is a NaN, so it is neither above,
/// below nor equal to anything.
inline constexpr double undefined = std::numeric_limits<double>::quiet_NaN();

/// Chooses lane by lane. A strategy uses it in place of `condition ? yes : no`.
LOCKSTEP_FN double select(bool condition, double yes, double no) { return condition ? yes : no; }
/// Whether the condition holds for at least one parameter set.
LOCKSTEP_FN bool any_lane(bool condition) { return condition; }
#ifdef __CUDA_ARCH__
// These are in assembly because nvcc would use its own minimum and maximum, which treat -0
// differently from the CPU.
LOCKSTEP_FN double lesser(double a, double b) {
  asm("{ .reg .pred p; setp.lt.f64 p, %1, %0; selp.f64 %0, %1, %0, p; }" : "+d"(b) : "d"(a));
  return b;
}
LOCKSTEP_FN double greater(double a, double b) {
  asm("{ .reg .pred p; setp.gt.f64 p, %1, %0; selp.f64 %0, %1, %0, p; }" : "+d"(b) : "d"(a));
  return b;
}
#else
/// The minimum and the maximum. Both return `b` if either value is undefined.
LOCKSTEP_FN double lesser(double a, double b) { return a < b ? a : b; }
LOCKSTEP_FN double greater(double a, double b) { return a > b ? a : b; }
#endif
LOCKSTEP_FN double round_down(double value) { return __builtin_floor(value); }
LOCKSTEP_FN double square_root(double value) { return __builtin_sqrt(value); }

template <class Real>
LOCKSTEP_FN Mask<Real> is_defined(const Real& value) {
  return value == value;  // NOLINT(misc-redundant-expression): false for NaN alone
}

template <class Real>
LOCKSTEP_FN Real absolute(const Real& value) {
#ifdef __CUDA_ARCH__
  // nvcc lifts no assembly out of a loop, nor what depends on it, such as a stop's price.
  return select(value > 0.0, value, 0.0 - value);
#else
  return greater(value, 0.0 - value);
#endif
}

// The functions below let the library reach single lanes. A strategy has no use for them.

template <class Real>
inline constexpr int lane_count = Real::lanes;
template <>
inline constexpr int lane_count<double> = 1;

/// A set of lanes, with one bit for each.
using LaneSet = unsigned long long;

LOCKSTEP_FN LaneSet lanes_of(bool condition) { return condition ? 1 : 0; }
/// Applies `change` to the number's 64 bits.
template <class Change>
LOCKSTEP_FN double change_bits(double value, const Change& change) {
  unsigned long long bits = 0;
  __builtin_memcpy(&bits, &value, sizeof bits);
  bits = change(bits);
  __builtin_memcpy(&value, &bits, sizeof bits);
  return value;
}
LOCKSTEP_FN double lane(double value, int /*index*/) { return value; }
LOCKSTEP_FN void set_lane(double& value, int /*index*/, double to) { value = to; }

}  // namespace lockstep
