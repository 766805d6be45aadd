#pragma once

#include <filesystem>
#include <string>

namespace lockstep {

/// Returns the source of a working strategy that is named after `file`.
std::string starter_strategy(const std::filesystem::path& file);

}  // namespace lockstep
