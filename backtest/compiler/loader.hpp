// Loads users' strategies, from source that is compiled and cached or from prebuilt modules.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "kernels/module.hpp"

namespace lockstep {

/// Whether `name` is the path of a file, and not the name of a bundled strategy.
bool is_strategy_path(std::string_view name);

/// Loads a source or a module, which then stays loaded. Any thread may call it. Throws an
/// InputError for a file that is missing, does not compile, is no module or is stale. A SIMD kernel
/// is compiled or opened only when a back end chooses it.
const StrategyModule& load_strategy(const std::filesystem::path& file);

/// The strategy with this id, or null if this process has not loaded it.
const StrategyModule* loaded_strategy(std::string_view code_id);

/// A path from which this process can copy the module as it was loaded. Empty for a bundled
/// strategy.
std::filesystem::path module_file(const StrategyModule& strategy);

/// The file that a strategy was loaded from, and the headers that the file includes. The list is
/// empty for a bundled strategy.
std::vector<std::filesystem::path> files_of(const StrategyModule& strategy);

/// A loaded module in a form that can be handed to another Lockstep process on this machine.
struct ModuleCopy {
  std::string given;
  bool has_source = false;
  std::string bytes;                   ///< Empty for a bundled strategy.
  std::vector<std::string> libraries;  ///< [Simd]; empty for those that have not been opened.
  std::string device_code;
};

/// `with_variants` includes the variants that have been opened so far, and may wait for a compiler.
ModuleCopy copy_of(const StrategyModule& strategy, bool with_variants);
const StrategyModule& load_copy(const ModuleCopy& copy);

struct Variants {
  std::vector<std::string> names;
  std::string why_no_cuda;
};

/// The variants that a module carries or that a source can be compiled to, whether or not this
/// machine can run them.
Variants variants_of(const StrategyModule& strategy);

struct BuiltModule {
  const StrategyModule* strategy;
  std::vector<std::filesystem::path> sources;
  Variants variants;
  std::string bytes;
};

/// The C++ header that a strategy in Python is turned into. This needs no compiler.
std::string cpp_of(const std::filesystem::path& text);

/// Compiles a source into a module with every variant that it can have on this architecture.
BuiltModule build_module(const std::filesystem::path& source);

/// The bytes of a module with all its variants, for a machine that has neither the source nor a
/// compiler. It is empty for a bundled strategy.
std::string portable_module(const StrategyModule& strategy);

}  // namespace lockstep
