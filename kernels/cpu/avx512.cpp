#include "kernels/cpu/avx512.hpp"

#include "kernels/cpu/simd.hpp"

namespace lockstep {
namespace {
constexpr auto kernels = make_kernels<Avx512Pack>(BundledStrategies{});
}

constinit const Kernel* const avx512_kernels = kernels.data();

}  // namespace lockstep
