// The operations that work alike on a double and on a Pack of them. Code written with these runs
// live, in SIMD lanes and in a GPU thread, and gives the same bits in each.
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
#define LOCKSTEP_OUT_OF_LINE __attribute__((noinline))
#endif

namespace lockstep {

/// What comparing two Reals gives: `bool` for a double, one truth value a lane for a Pack.
template <class Real>
using Mask = decltype(std::declval<Real>() < std::declval<Real>());

/// A value that is not there, such as a warming indicator's. It is neither above nor below
/// anything.
inline constexpr double undefined = std::numeric_limits<double>::quiet_NaN();

LOCKSTEP_FN double select(bool condition, double yes, double no) { return condition ? yes : no; }
LOCKSTEP_FN bool any_lane(bool condition) { return condition; }
#ifdef __CUDA_ARCH__
// Spelt out, because nvcc would use its minimum and maximum, which treat -0 otherwise.
LOCKSTEP_FN double lesser(double a, double b) {
  asm("{ .reg .pred p; setp.lt.f64 p, %1, %0; selp.f64 %0, %1, %0, p; }" : "+d"(b) : "d"(a));
  return b;
}
LOCKSTEP_FN double greater(double a, double b) {
  asm("{ .reg .pred p; setp.gt.f64 p, %1, %0; selp.f64 %0, %1, %0, p; }" : "+d"(b) : "d"(a));
  return b;
}
#else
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
  return greater(value, 0.0 - value);
}

// The rest gives access to single lanes, for the library. A strategy has no use for it.

template <class Real>
inline constexpr int lane_count = Real::lanes;
template <>
inline constexpr int lane_count<double> = 1;

/// One bit a lane.
using LaneSet = unsigned long long;

LOCKSTEP_FN LaneSet lanes_of(bool condition) { return condition ? 1 : 0; }
LOCKSTEP_FN double copy_of(double value) { return value; }
LOCKSTEP_FN double lane(double value, int /*index*/) { return value; }
LOCKSTEP_FN void set_lane(double& value, int /*index*/, double to) { value = to; }

}  // namespace lockstep
