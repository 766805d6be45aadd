#include "kernels/cpu/avx2.hpp"

#include "kernels/cpu/simd.hpp"
#include "kernels/loop/make_lane_code.hpp"

namespace lockstep {
namespace {
constexpr auto kernels = make_kernels<Avx2Pack>(PrebuiltStrategies{});
}

constinit const SimdCode avx2_code{make_lane_code<Avx2Pack>(), kernels};

}  // namespace lockstep
