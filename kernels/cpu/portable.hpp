// The Pack for any 64-bit processor. It uses 128-bit vectors, with no intrinsics.
#pragma once

#include "kernels/cpu/comparisons.hpp"
#include "kernels/cpu/instruction_sets.hpp"
#include "strategy/pack.hpp"

namespace lockstep {
namespace {

using PortableVector = double __attribute__((vector_size(16)));
// A mask has two ints for each lane, since SSE2 cannot compare 64-bit integers and GCC would take
// such a vector apart.
using PortableBits = int __attribute__((vector_size(16)));

struct Portable : VectorComparisons<Portable, PortableVector, PortableBits> {
  static constexpr Simd simd = Simd::portable;
  static constexpr int width = 2;

  LOCKSTEP_FN static Vector blend(Bits mask, Vector yes, Vector no) {
    const Bits chosen =
        (mask & __builtin_bit_cast(Bits, yes)) | (~mask & __builtin_bit_cast(Bits, no));
    return __builtin_bit_cast(Vector, chosen);
  }
  LOCKSTEP_FN static LaneSet lanes_of(Bits mask) {
    using Lanes = LaneSet __attribute__((vector_size(16)));
    const auto lanes = __builtin_bit_cast(Lanes, mask);
    return (lanes[0] & 1U) | (lanes[1] & 2U);
  }
  LOCKSTEP_FN static Vector square_root(Vector value) {
    return Vector{__builtin_sqrt(value[0]), __builtin_sqrt(value[1])};
  }
};

using PortablePack = Pack<Portable, 4>;

}  // namespace
}  // namespace lockstep
