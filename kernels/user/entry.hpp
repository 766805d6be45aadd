// The one symbol that a user's module exports.
#pragma once

#include "kernels/module.hpp"

namespace lockstep {

/// Raise this, and the name below, when the way in which the program finds a module's entry
/// changes. A change to their shared types needs no new number, because a module carries a hash of
/// these headers.
inline constexpr int module_abi = 1;
inline constexpr const char* module_entry_name = "lockstep_module_v1";

/// Each variant of a strategy is a library of its own, and fills one of these.
struct ModuleEntry {
  const StrategyModule* strategy = nullptr;  ///< Set by the scalar variant.
  const Kernel* kernel = nullptr;            ///< Set by a SIMD variant.
};

}  // namespace lockstep

extern "C" __attribute__((visibility("default"))) const lockstep::ModuleEntry* lockstep_module_v1();
