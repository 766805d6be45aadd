// The Pack for NEON, which every 64-bit ARM processor has.
#pragma once

#include <arm_neon.h>

#include "kernels/cpu/comparisons.hpp"
#include "kernels/cpu/instruction_sets.hpp"
#include "strategy/pack.hpp"

namespace lockstep {
namespace {

// NEON's own minimum and maximum are not used, since they treat NaN and -0 differently from the
// other back ends.
struct Neon : VectorComparisons<Neon, float64x2_t, uint64x2_t> {
  static constexpr Simd simd = Simd::neon;
  static constexpr int width = 2;

  LOCKSTEP_FN static Vector blend(Bits mask, Vector yes, Vector no) {
    return vbslq_f64(mask, yes, no);
  }
  LOCKSTEP_FN static LaneSet lanes_of(Bits mask) { return vaddvq_u64(mask & Bits{1, 2}); }
  LOCKSTEP_FN static Vector square_root(Vector value) { return vsqrtq_f64(value); }
};

using NeonPack = Pack<Neon, 4>;

}  // namespace
}  // namespace lockstep
