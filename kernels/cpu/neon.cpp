#include "kernels/cpu/neon.hpp"

#include "kernels/cpu/simd.hpp"

namespace lockstep {
namespace {
constexpr auto kernels = make_kernels<NeonPack>(BundledStrategies{});
}

constinit const Kernel* const neon_kernels = kernels.data();

}  // namespace lockstep
