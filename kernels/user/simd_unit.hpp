// A SIMD variant of a user's strategy. It is compiled only after the scalar variant has passed.
#pragma once

#include "kernels/loop/make_kernel.hpp"
#include "kernels/user/contract.hpp"
#include "kernels/user/entry.hpp"

namespace lockstep_unit {

template <class Level, class Real>
const lockstep::ModuleEntry* entry() {
  using S = typename KindAt<Level>::template With<Real>;
  static_assert(keeps_contract<S, Real>());
  static constexpr lockstep::Kernel kernel = lockstep::make_kernel<S, Real>();
  static constexpr lockstep::ModuleEntry made{.kernel = &kernel};
  return &made;
}

}  // namespace lockstep_unit
