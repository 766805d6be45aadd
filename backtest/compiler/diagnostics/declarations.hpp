#pragma once

#include <filesystem>

#include "kernels/module.hpp"

namespace lockstep {

/// Throws an InputError, at its line of `main`, for a name or a range that cannot be used.
void check_declarations(const StrategyModule& strategy, const std::filesystem::path& main);

}  // namespace lockstep
