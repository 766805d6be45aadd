// Users' strategies: source that is compiled and cached, and modules that were built beforehand.
#pragma once

#include <filesystem>
#include <string_view>

#include "kernels/module.hpp"

namespace lockstep {

/// False for what can only be the name of a bundled strategy.
bool is_strategy_path(std::string_view name);

/// It stays loaded, and any thread may ask. Throws an InputError for a file that is missing, does
/// not compile, is no module or is stale.
const StrategyModule& load_strategy(const std::filesystem::path& file);

/// Null unless this process has loaded it.
const StrategyModule* loaded_strategy(std::string_view code_id);

/// The module's own file. Empty for a bundled strategy.
std::filesystem::path module_file(const StrategyModule& strategy);

}  // namespace lockstep
