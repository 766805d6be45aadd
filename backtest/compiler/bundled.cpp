#include "backtest/compiler/bundled.hpp"

#include <algorithm>
#include <vector>

#include "backtest/compiler/build_flags.hpp"
#include "backtest/compiler/builder.hpp"
#include "backtest/compiler/loader.hpp"

namespace lockstep {
namespace {

const Kernel* open_bundled_simd(const StrategyModule& bundled, Simd simd) {
  if (const Kernel* built = bundled.simd.at(static_cast<std::size_t>(simd))) return built;
  if (variant_for(simd) == nullptr) return nullptr;

  const std::string name = "strategy/bundled/" + std::string(bundled.name) + ".hpp";
  const EmbeddedFiles headers = library_headers();
  const auto source = std::ranges::find(headers, name, &EmbeddedFile::name);
  const StrategyModule& compiled =
      load_strategy(keep_in_cache(std::filesystem::path(build_id()) / name, source->bytes));
  return compiled.open_simd(compiled, simd);
}

}  // namespace

StrategyModule compiling_missing_variants(StrategyModule bundled) {
  bundled.open_simd = open_bundled_simd;
  return bundled;
}

std::span<const StrategyModule> runnable_bundled_strategies() {
  static const std::vector<StrategyModule> all = [] {
    std::vector<StrategyModule> modules;
    for (const StrategyModule& bundled : bundled_strategies()) {
      modules.push_back(compiling_missing_variants(bundled));
    }
    return modules;
  }();
  return all;
}

}  // namespace lockstep
