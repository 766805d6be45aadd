#include "kernels/cpu/avx2.hpp"

#include "kernels/cpu/simd.hpp"

namespace lockstep {
namespace {
constexpr auto kernels = make_kernels<Avx2Pack>(PrebuiltStrategies{});
}

constinit const std::span<const Kernel> avx2_kernels{kernels};

}  // namespace lockstep
