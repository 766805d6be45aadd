// Guards the TOML parser against a file that is nested deeply enough to overflow its stack.
#pragma once

#include <string_view>

namespace lockstep {

/// The most parts of one key, and the most arrays and inline tables within one another.
inline constexpr int most_toml_depth = 16;

/// Throws an InputError with the file and the line for TOML that is deeper. Call it before the
/// parser, which recurses over a key's parts and has no limit for them.
void check_toml_depth(std::string_view file, std::string_view text);

}  // namespace lockstep
