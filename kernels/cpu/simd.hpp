// The bundled strategies' kernels for each SIMD instruction set.
#pragma once

#include <array>
#include <span>

#include "kernels/loop/block.hpp"
#include "strategy/bundled/all.hpp"

namespace lockstep {

// The strategies whose kernels are built ahead of time. The list must be the start of
// BundledStrategies. See LOCKSTEP_ALL_VARIANTS in kernels/CMakeLists.txt.
#ifdef LOCKSTEP_DEFAULT_STRATEGY_ONLY
using PrebuiltStrategies = StrategyList<EmaCross>;
#else
using PrebuiltStrategies = BundledStrategies;
#endif

// Each array is in the order of PrebuiltStrategies. They are plain data, so reading one runs no
// instruction that the processor may lack.
extern const std::span<const Kernel> portable_kernels;
extern const std::span<const Kernel> neon_kernels;
extern const std::span<const Kernel> avx2_kernels;
extern const std::span<const Kernel> avx512_kernels;

template <class Real, template <class> class... Strategies>
constexpr auto make_kernels(StrategyList<Strategies...> /*list*/) {
  return std::array{make_kernel<Strategies<Real>, Real>()...};
}

}  // namespace lockstep
