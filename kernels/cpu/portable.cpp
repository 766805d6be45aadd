#include "kernels/cpu/portable.hpp"

#include "kernels/cpu/simd.hpp"

namespace lockstep {
namespace {
constexpr auto kernels = make_kernels<PortablePack>(PrebuiltStrategies{});
}

constinit const std::span<const Kernel> portable_kernels{kernels};

}  // namespace lockstep
