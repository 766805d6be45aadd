// The Pack for AVX2. A source that includes this needs -mavx2.
#pragma once

#include <immintrin.h>

#include "kernels/cpu/comparisons.hpp"
#include "kernels/cpu/instruction_sets.hpp"
#include "strategy/pack.hpp"

namespace lockstep {
namespace {

using Avx2Vector = double __attribute__((vector_size(32)));
using Avx2Bits = int __attribute__((vector_size(32)));

// Without `noexcept`, GCC 12 takes an intrinsic for a call that may throw, and lifts nothing that
// follows it out of a loop.
struct Avx2 : VectorComparisons<Avx2, Avx2Vector, Avx2Bits> {
  static constexpr Simd simd = Simd::avx2;
  static constexpr int width = 4;

  LOCKSTEP_FN static Vector blend(Bits mask, Vector yes, Vector no) noexcept {
    return _mm256_blendv_pd(no, yes, __builtin_bit_cast(Vector, mask));
  }
  LOCKSTEP_FN static LaneSet lanes_of(Bits mask) noexcept {
    return static_cast<unsigned>(_mm256_movemask_pd(__builtin_bit_cast(Vector, mask)));
  }
  LOCKSTEP_FN static Vector lesser(Vector a, Vector b) noexcept { return _mm256_min_pd(a, b); }
  LOCKSTEP_FN static Vector greater(Vector a, Vector b) noexcept { return _mm256_max_pd(a, b); }
  using Words = unsigned long long __attribute__((vector_size(32)));
  LOCKSTEP_FN static Words product_of_low_halves(Words words, unsigned factor) noexcept {
    return __builtin_bit_cast(
        Words, _mm256_mul_epu32(__builtin_bit_cast(__m256i, words), _mm256_set1_epi64x(factor)));
  }
  LOCKSTEP_FN static Vector square_root(Vector value) noexcept { return _mm256_sqrt_pd(value); }
};

using Avx2Pack = Pack<Avx2, 2>;

}  // namespace
}  // namespace lockstep
