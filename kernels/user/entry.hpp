// The one symbol that a user's module exports.
#pragma once

#include "kernels/module.hpp"

namespace lockstep {

/// Raise it, with the name below, when the program and a module find each other in another way.
/// Changes to the types that they share need none: a module is tied to these headers by their hash.
inline constexpr int module_abi = 1;
inline constexpr const char* module_entry_name = "lockstep_module_v1";

/// Each variant of a strategy is a library of its own, and fills one of these.
struct ModuleEntry {
  const StrategyModule* strategy = nullptr;  ///< The scalar variant.
  const Kernel* kernel = nullptr;            ///< A SIMD variant.
};

}  // namespace lockstep

extern "C" __attribute__((visibility("default"))) const lockstep::ModuleEntry* lockstep_module_v1();
