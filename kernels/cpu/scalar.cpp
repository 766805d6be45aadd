// The loop on plain doubles, and the table of bundled strategies that gathers every back end.
#include <vector>

#include "kernels/cpu/simd.hpp"
#include "kernels/cuda/gpus.hpp"
#include "kernels/loop/make_lane_code.hpp"
#include "kernels/loop/make_module.hpp"

namespace lockstep {
namespace {

/// [Simd]; null for those of other processors.
constexpr std::array<const SimdCode*, simd_count> simd_code = [] {
  std::array<const SimdCode*, simd_count> code{&portable_code};
#ifdef LOCKSTEP_HAS_NEON
  code[static_cast<std::size_t>(Simd::neon)] = &neon_code;
#endif
#ifdef LOCKSTEP_HAS_AVX2
  code[static_cast<std::size_t>(Simd::avx2)] = &avx2_code;
#endif
#ifdef LOCKSTEP_HAS_AVX512
  code[static_cast<std::size_t>(Simd::avx512)] = &avx512_code;
#endif
  return code;
}();

template <template <class> class... Strategies>
std::vector<StrategyModule> make_modules(StrategyList<Strategies...> /*list*/) {
  std::vector<StrategyModule> modules{make_module<Strategies<double>>(LOCKSTEP_CODE_ID)...};
  for (std::size_t simd = 0; simd < simd_count; ++simd) {
    if (simd_code.at(simd) == nullptr) continue;
    const std::span<const Kernel> kernels = simd_code.at(simd)->kernels;
    for (std::size_t index = 0; index < kernels.size(); ++index)
      modules.at(index).simd.at(simd) = &kernels[index];
  }
  for (StrategyModule& module : modules) module.open_cuda = bundled_cuda_code;
  return modules;
}

}  // namespace

const LaneCode& backtester::lane_code_of(const Kernel& kernel) {
  static constexpr LaneCode scalar = make_lane_code<double>();
  return kernel.lanes == 1 ? scalar : lane_code_of(kernel.simd);
}

const LaneCode& backtester::lane_code_of(Simd simd) {
  return simd_code.at(static_cast<std::size_t>(simd))->lanes;
}

std::span<const StrategyModule> bundled_strategies() {
  static const std::vector<StrategyModule> modules = make_modules(BundledStrategies{});
  return modules;
}

}  // namespace lockstep
