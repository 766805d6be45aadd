#include "kernels/cpu/avx512.hpp"

#include "kernels/cpu/simd.hpp"
#include "kernels/loop/make_lane_code.hpp"

namespace lockstep {
namespace {
constexpr auto kernels = make_kernels<Avx512Pack>(PrebuiltStrategies{});
}

constinit const SimdCode avx512_code{make_lane_code<Avx512Pack>(), kernels};

}  // namespace lockstep
