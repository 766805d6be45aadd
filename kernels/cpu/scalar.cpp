// The loop on plain doubles, and the table of bundled strategies that gathers every back end.
#include <vector>

#include "kernels/cpu/simd.hpp"
#include "kernels/cuda/gpus.hpp"
#include "kernels/loop/make_module.hpp"

namespace lockstep {
namespace {

template <template <class> class... Strategies>
std::vector<StrategyModule> make_modules(StrategyList<Strategies...> /*list*/) {
  std::vector<StrategyModule> modules{make_module<Strategies<double>>(LOCKSTEP_CODE_ID)...};
  const auto attach = [&](Simd simd, std::span<const Kernel> kernels) {
    for (std::size_t index = 0; index < kernels.size(); ++index)
      modules.at(index).simd.at(static_cast<std::size_t>(simd)) = &kernels[index];
  };
#ifdef LOCKSTEP_HAS_PORTABLE
  attach(Simd::portable, portable_kernels);
#endif
#ifdef LOCKSTEP_HAS_AVX2
  attach(Simd::avx2, avx2_kernels);
#endif
#ifdef LOCKSTEP_HAS_AVX512
  attach(Simd::avx512, avx512_kernels);
#endif
#ifdef LOCKSTEP_HAS_NEON
  attach(Simd::neon, neon_kernels);
#endif
  for (StrategyModule& module : modules) module.open_cuda = bundled_cuda_code;
  return modules;
}

}  // namespace

std::span<const StrategyModule> bundled_strategies() {
  static const std::vector<StrategyModule> modules = make_modules(BundledStrategies{});
  return modules;
}

}  // namespace lockstep
