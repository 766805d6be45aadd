// Finds a chain of comparisons, such as 20 < r < 30, in what a compiler says of a user's strategy.
// Comparing two truth values, as in a > 0 == b > 0, is no chain. `main` is absolute.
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

/// Clang warns of no chain before version 19, and of none with == since, so its syntax tree is
/// read.
std::vector<std::string> clang_chain_flags();
std::optional<Place> chain_in_clang_tree(std::string_view tree, const std::filesystem::path& main);

}  // namespace lockstep
