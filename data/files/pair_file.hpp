#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace lockstep {

/// Reads a list of pairs, one on each line or separated by commas, and returns them in upper case.
/// `#` starts a comment. Throws an InputError that names the file and the line.
std::vector<std::string> read_pair_file(const std::filesystem::path& file);

}  // namespace lockstep
