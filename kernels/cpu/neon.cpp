#include "kernels/cpu/neon.hpp"

#include "kernels/cpu/simd.hpp"
#include "kernels/loop/make_lane_code.hpp"

namespace lockstep {
namespace {
constexpr auto kernels = make_kernels<NeonPack>(PrebuiltStrategies{});
}

constinit const SimdCode neon_code{make_lane_code<NeonPack>(), kernels};

}  // namespace lockstep
