#pragma once

#include <array>

#include "kernels/loop/block.hpp"
#include "strategy/bundled/all.hpp"

namespace lockstep {

// In the order of BundledStrategies. They are data, so reading them runs no vector instruction.
extern const Kernel* const portable_kernels;
extern const Kernel* const neon_kernels;
extern const Kernel* const avx2_kernels;
extern const Kernel* const avx512_kernels;

template <class Real, template <class> class... Strategies>
constexpr auto make_kernels(StrategyList<Strategies...> /*list*/) {
  return std::array{make_kernel<Strategies<Real>, Real>()...};
}

}  // namespace lockstep
