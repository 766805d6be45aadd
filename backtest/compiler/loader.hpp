// Users' strategies: source that is compiled and cached, and modules that were built beforehand.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "kernels/module.hpp"

namespace lockstep {

/// False for what can only be the name of a bundled strategy.
bool is_strategy_path(std::string_view name);

/// It stays loaded, and any thread may ask. Throws an InputError for a file that is missing, does
/// not compile, is no module or is stale. A SIMD kernel is compiled or opened when it is chosen.
const StrategyModule& load_strategy(const std::filesystem::path& file);

/// Null unless this process has loaded it.
const StrategyModule* loaded_strategy(std::string_view code_id);

/// A path from which this process can copy the module as it was loaded. Empty for a bundled
/// strategy.
std::filesystem::path module_file(const StrategyModule& strategy);

/// The file that it was loaded from, and the headers that this includes. None for a bundled one.
std::vector<std::filesystem::path> files_of(const StrategyModule& strategy);

/// A loaded module, for another process of this program on this machine.
struct ModuleCopy {
  std::string given;
  bool has_source = false;
  std::string bytes;                   ///< Empty for a bundled strategy.
  std::vector<std::string> libraries;  ///< [Simd]; empty for those that have not been opened.
  std::string device_code;
};

/// With the variants that have been opened so far, it may have to wait for a compiler.
ModuleCopy copy_of(const StrategyModule& strategy, bool with_variants);
const StrategyModule& load_copy(const ModuleCopy& copy);

struct Variants {
  std::vector<std::string> names;
  std::string why_no_cuda;
};

/// Those that a module carries or a source can be compiled to, whether or not they can run here.
Variants variants_of(const StrategyModule& strategy);

struct BuiltModule {
  const StrategyModule* strategy;
  std::vector<std::filesystem::path> sources;
  Variants variants;
  std::string bytes;
};

/// A module with every variant of this architecture that the strategy can have.
BuiltModule build_module(const std::filesystem::path& source);

/// A module with all its variants, for a machine that has neither its source nor a compiler. Empty
/// for a bundled strategy.
std::string portable_module(const StrategyModule& strategy);

}  // namespace lockstep
