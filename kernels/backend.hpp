// The choice between back ends, with the reason for it.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "kernels/module.hpp"

namespace lockstep {

enum class BackendRequest : std::uint8_t { automatic, scalar, simd, cuda };

struct Compute {
  BackendRequest backend = BackendRequest::automatic;
  int threads = 0;           ///< 0 is one for each core that this process may use.
  std::optional<Simd> simd;  ///< By default, the fastest that the processor has.
};

struct Backend {
  std::string name;
  std::string detail;
  std::string
      fallback_reason;  ///< Why `auto` took nothing faster. Empty for one asked for by name.
  const Kernel* kernel = nullptr;
  int threads = 1;
};

/// Those that this processor can run, slowest first.
std::vector<Simd> usable_simd();

/// Chooses for a job of `sets` parameter sets. Throws std::runtime_error, with the reason, when the
/// back end asked for cannot run.
Backend choose_backend(const StrategyModule& strategy, const Compute& compute, std::size_t sets);

}  // namespace lockstep
