#include "kernels/cpu/neon.hpp"

#include "kernels/cpu/simd.hpp"

namespace lockstep {
namespace {
constexpr auto kernels = make_kernels<NeonPack>(PrebuiltStrategies{});
}

constinit const std::span<const Kernel> neon_kernels{kernels};

}  // namespace lockstep
