#include "kernels/cpu/avx512.hpp"

#include "kernels/cpu/simd.hpp"

namespace lockstep {
namespace {
constexpr auto kernels = make_kernels<Avx512Pack>(PrebuiltStrategies{});
}

constinit const std::span<const Kernel> avx512_kernels{kernels};

}  // namespace lockstep
