#include "kernels/cpu/portable.hpp"

#include "kernels/cpu/simd.hpp"
#include "kernels/loop/make_lane_code.hpp"

namespace lockstep {
namespace {
constexpr auto kernels = make_kernels<PortablePack>(PrebuiltStrategies{});
}

constinit const SimdCode portable_code{make_lane_code<PortablePack>(), kernels};

}  // namespace lockstep
