#include "kernels/cpu/avx2.hpp"

#include "kernels/cpu/simd.hpp"

namespace lockstep {
namespace {
constexpr auto kernels = make_kernels<Avx2Pack>(BundledStrategies{});
}

constinit const Kernel* const avx2_kernels = kernels.data();

}  // namespace lockstep
