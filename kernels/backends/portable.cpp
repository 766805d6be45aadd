// The loop on the 128-bit vectors that every 64-bit processor has, with no intrinsics.
#include <cstdint>

#include "kernels/backends/simd.hpp"
#include "strategy/pack.hpp"

namespace lockstep {
namespace {

struct Portable {
  static constexpr int width = 2;
  using Vector = double __attribute__((vector_size(16)));
  // Halves of a lane: GCC takes 64-bit masks apart on SSE2, which cannot compare them.
  using Bits = std::int32_t __attribute__((vector_size(16)));

  LOCKSTEP_FN static Vector blend(Bits mask, Vector yes, Vector no) {
    const Bits chosen =
        (mask & __builtin_bit_cast(Bits, yes)) | (~mask & __builtin_bit_cast(Bits, no));
    return __builtin_bit_cast(Vector, chosen);
  }
  LOCKSTEP_FN static bool any_set(Bits mask) {
    using Lanes = std::int64_t __attribute__((vector_size(16)));
    const auto lanes = __builtin_bit_cast(Lanes, mask);
    return (lanes[0] | lanes[1]) != 0;
  }
};

constexpr auto kernels = make_kernels<Pack<Portable, 2>>(BundledStrategies{});

}  // namespace

constinit const Kernel* const portable_kernels = kernels.data();

}  // namespace lockstep
