// Finds a chain of comparisons, such as 20 < r < 30, in a compiler's output for a user's strategy.
// Comparing two truth values, as in a > 0 == b > 0, is not a chain. `main` must be absolute.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "backtest/compiler/diagnostics/place.hpp"

namespace lockstep {

std::vector<std::string> gcc_chain_flags();
std::optional<Place> chain_in_gcc_warnings(std::string_view warnings,
                                           const std::filesystem::path& main);

/// Clang's syntax tree is read instead of its warnings, because it warns of no chain before version
/// 19, and of no chain with == even then.
std::vector<std::string> clang_chain_flags();
std::optional<Place> chain_in_clang_tree(std::string_view tree, const std::filesystem::path& main);

}  // namespace lockstep
