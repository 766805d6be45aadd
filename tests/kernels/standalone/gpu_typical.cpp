// Checks and times the benchmark's typical strategy on the GPU. LOCKSTEP_HEADER is its C++, or what
// its Python was translated to, and LOCKSTEP_IMAGE is the device code that nvcc made of that.
// Usage: lockstep_gpu_typical [MOST_SETS]
#include <fstream>
#include <sstream>

#include "kernels/loop/make_module.hpp"
#include "kernels/standalone/race.hpp"
#include "kernels/user/prelude.hpp"

// The strategy must come after the prelude, and before the contract.
#include LOCKSTEP_HEADER
#include "kernels/user/contract.hpp"

#if defined(__AVX512DQ__)
#include "kernels/cpu/avx512.hpp"
using WidestPack = lockstep::Avx512Pack;
#elif defined(__AVX2__)
#include "kernels/cpu/avx2.hpp"
using WidestPack = lockstep::Avx2Pack;
#elif defined(__aarch64__)
#include "kernels/cpu/neon.hpp"
using WidestPack = lockstep::NeonPack;
#else
#include "kernels/cpu/portable.hpp"
using WidestPack = lockstep::PortablePack;
#endif

namespace lockstep::test {
namespace {

CudaCode typical_code(const StrategyModule& /*strategy*/, const Supervision& /*supervision*/) {
  static const std::string image =
      (std::ostringstream() << std::ifstream(LOCKSTEP_IMAGE, std::ios::binary).rdbuf()).str();
  return {image, "typical"};
}

StrategyModule typical_module() {
  using Kind = lockstep_unit::KindAt<lockstep_unit::OwnLevel>;
  static constexpr Kernel in_lanes = make_kernel<Kind::With<WidestPack>, WidestPack>();
  StrategyModule strategy = make_module<Kind::With<double>>("");
  strategy.simd.at(static_cast<std::size_t>(in_lanes.simd)) = &in_lanes;
  strategy.open_cuda = typical_code;
  return strategy;
}

/// The benchmark's grid of 4,096 thresholds, and then the same with other stops.
ParamSets typical_grid(int count) {
  ParamSets sets{.params = 6};
  for (int set = 0; set < count; ++set) {
    const int stop = set / 4096;
    sets.values.insert(sets.values.end(), {26.0 + 2 * (set / 512 % 8), 15.0 + 5 * (set / 64 % 8),
                                           14.0 + 3 * (set / 8 % 8), 54.0 + 3 * (set % 8),
                                           0.05 - 0.0001 * stop, 0.04});
  }
  return sets;
}

void race_typical(int most_sets) {
  const StrategyModule strategy = typical_module();
  print_heading(strategy);
  std::vector<Series> eight;
  for (unsigned seed = 1; seed <= 8; ++seed) eight.push_back(random_walk(seed, candles / 8));
  const Market market(eight, timeframe);
  race(strategy, Market({random_walk(1, candles)}, timeframe),
       typical_grid(std::min(most_sets, 65'536)));
  race(strategy, market, typical_grid(std::min(most_sets, 4096)), {.max_open = 4});
  if (most_sets > 4096) race(strategy, market, typical_grid(most_sets), {.max_open = 4});
}

}  // namespace
}  // namespace lockstep::test

int main(int argc, char** argv) {
  try {
    lockstep::test::race_typical(argc > 1 ? std::stoi(argv[1]) : 262'144);
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
