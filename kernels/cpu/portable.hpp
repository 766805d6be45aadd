// The 128-bit vectors that every 64-bit processor has, with no intrinsics.
#pragma once

#include "kernels/cpu/comparisons.hpp"
#include "strategy/pack.hpp"

namespace lockstep {
namespace {

using PortableVector = double __attribute__((vector_size(16)));
// Halves of a lane: GCC takes 64-bit masks apart on SSE2, which cannot compare them.
using PortableBits = int __attribute__((vector_size(16)));

struct Portable : VectorComparisons<Portable, PortableVector, PortableBits> {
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
