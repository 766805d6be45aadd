#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace lockstep {

/// Reads pairs that stand one a line or between commas, in capitals. `#` starts a comment. Throws
/// an InputError with the file and the line.
std::vector<std::string> read_pair_file(const std::filesystem::path& file);

}  // namespace lockstep
