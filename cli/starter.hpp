#pragma once

#include <filesystem>
#include <string>

#include "base/embedded.hpp"

namespace lockstep {

/// Holds starter.hpp.in alone.
EmbeddedFiles starter_files();

/// The source of a working strategy that is named after `file`.
std::string starter_strategy(const std::filesystem::path& file);

}  // namespace lockstep
