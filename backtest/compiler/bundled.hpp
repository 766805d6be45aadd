// The bundled strategies, with the SIMD variants that the build left out compiled on demand.
#pragma once

#include <span>

#include "kernels/module.hpp"

namespace lockstep {

/// Returns a copy of a bundled strategy that compiles a missing SIMD variant from the source that
/// the program carries, as is done for a user's strategy.
StrategyModule compiling_missing_variants(StrategyModule bundled);

/// The bundled strategies, each able to run on every instruction set of this processor.
std::span<const StrategyModule> runnable_bundled_strategies();

}  // namespace lockstep
