// The loop on AVX2. This file alone is compiled with -mavx2, and runs only where that is detected.
#include <immintrin.h>

#include "kernels/backends/simd.hpp"
#include "strategy/pack.hpp"

namespace lockstep {
namespace {

struct Avx2 {
  static constexpr int width = 4;
  using Vector = double __attribute__((vector_size(32)));
  using Bits = int __attribute__((vector_size(32)));

  LOCKSTEP_FN static Vector blend(Bits mask, Vector yes, Vector no) {
    return _mm256_blendv_pd(no, yes, __builtin_bit_cast(Vector, mask));
  }
  LOCKSTEP_FN static bool any_set(Bits mask) {
    return _mm256_movemask_pd(__builtin_bit_cast(Vector, mask)) != 0;
  }
};

// Of two to four registers a value, four measured fastest: more lanes share each mispredicted
// branch.
constexpr auto kernels = make_kernels<Pack<Avx2, 4>>(BundledStrategies{});

}  // namespace

constinit const Kernel* const avx2_kernels = kernels.data();

}  // namespace lockstep
