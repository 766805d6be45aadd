#include "kernels/cpu/portable.hpp"

#include "kernels/cpu/simd.hpp"

namespace lockstep {
namespace {
constexpr auto kernels = make_kernels<PortablePack>(BundledStrategies{});
}

constinit const Kernel* const portable_kernels = kernels.data();

}  // namespace lockstep
