// The Pack for AVX-512. A source that includes this needs -mavx512f -mavx512dq.
#pragma once

#include <immintrin.h>

#include "kernels/cpu/instruction_sets.hpp"
#include "strategy/pack.hpp"

namespace lockstep {
namespace {

// avx2.hpp says why these are `noexcept`.
struct Avx512 {
  static constexpr Simd simd = Simd::avx512;
  static constexpr int width = 8;
  using Vector = double __attribute__((vector_size(64)));
  using Bits = __mmask8;
  // The unmasked intrinsics of GCC 12 draw false warnings of uninitialised values.
  static constexpr Bits all = 0xFF;

  LOCKSTEP_FN static Bits below(Vector a, Vector b) noexcept {
    return _mm512_cmp_pd_mask(a, b, _CMP_LT_OQ);
  }
  LOCKSTEP_FN static Bits at_most(Vector a, Vector b) noexcept {
    return _mm512_cmp_pd_mask(a, b, _CMP_LE_OQ);
  }
  LOCKSTEP_FN static Bits equal(Vector a, Vector b) noexcept {
    return _mm512_cmp_pd_mask(a, b, _CMP_EQ_OQ);
  }
  LOCKSTEP_FN static Vector lesser(Vector a, Vector b) noexcept {
    return _mm512_maskz_min_pd(all, a, b);
  }
  LOCKSTEP_FN static Vector greater(Vector a, Vector b) noexcept {
    return _mm512_maskz_max_pd(all, a, b);
  }
  LOCKSTEP_FN static Vector blend(Bits mask, Vector yes, Vector no) noexcept {
    return _mm512_mask_blend_pd(mask, no, yes);
  }
  LOCKSTEP_FN static LaneSet lanes_of(Bits mask) noexcept { return mask; }
  using Words = unsigned long long __attribute__((vector_size(64)));
  LOCKSTEP_FN static Words product_of_low_halves(Words words, unsigned factor) noexcept {
    return __builtin_bit_cast(Words, _mm512_maskz_mul_epu32(all, __builtin_bit_cast(__m512i, words),
                                                            _mm512_set1_epi64(factor)));
  }
  LOCKSTEP_FN static Vector square_root(Vector value) noexcept {
    return _mm512_maskz_sqrt_pd(all, value);
  }
};

using Avx512Pack = Pack<Avx512, 2>;

}  // namespace
}  // namespace lockstep
