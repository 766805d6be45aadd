// The bundled strategies' kernels for each SIMD instruction set.
#pragma once

#include <array>
#include <span>

#include "kernels/loop/make_kernel.hpp"
#include "strategy/bundled/all.hpp"

namespace lockstep {

// The strategies whose kernels are built ahead of time. The list must be the start of
// BundledStrategies. See LOCKSTEP_ALL_VARIANTS in kernels/CMakeLists.txt.
#if defined(LOCKSTEP_NO_STRATEGY)
using PrebuiltStrategies = StrategyList<>;
#elif defined(LOCKSTEP_DEFAULT_STRATEGY_ONLY)
using PrebuiltStrategies = StrategyList<EmaCross>;
#else
using PrebuiltStrategies = BundledStrategies;
#endif

/// One instruction set's code. It is plain data, so reading it runs no instruction that the
/// processor may lack.
struct SimdCode {
  LaneCode lanes;
  std::span<const Kernel> kernels;  ///< In the order of PrebuiltStrategies.
};
extern const SimdCode portable_code;
extern const SimdCode neon_code;
extern const SimdCode avx2_code;
extern const SimdCode avx512_code;

template <class Real, template <class> class... Strategies>
constexpr auto make_kernels(StrategyList<Strategies...> /*list*/) {
  return std::array<Kernel, sizeof...(Strategies)>{make_kernel<Strategies<Real>, Real>()...};
}

}  // namespace lockstep
