#pragma once

#include <filesystem>

#include "kernels/module.hpp"

namespace lockstep {

/// Checks a strategy's names and parameter ranges. Throws an InputError that shows the line of
/// `main` at fault.
void check_declarations(const StrategyModule& strategy, const std::filesystem::path& main);

}  // namespace lockstep
