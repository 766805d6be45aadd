// The bundled strategies' kernels for each SIMD instruction set.
#pragma once

#include <array>

#include "kernels/loop/block.hpp"
#include "strategy/bundled/all.hpp"

namespace lockstep {

// Each array is in the order of BundledStrategies. They are plain data, so reading one runs no
// instruction that the processor may lack.
extern const Kernel* const portable_kernels;
extern const Kernel* const neon_kernels;
extern const Kernel* const avx2_kernels;
extern const Kernel* const avx512_kernels;

template <class Real, template <class> class... Strategies>
constexpr auto make_kernels(StrategyList<Strategies...> /*list*/) {
  return std::array{make_kernel<Strategies<Real>, Real>()...};
}

}  // namespace lockstep
