// Turns a compiler's output for a user's strategy into one short message.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace lockstep {

/// Reports the first error that GCC or Clang printed, at the user's line that caused it, and with
/// the fix if one is known. `main` must be the absolute path that the compiler was given.
std::string diagnose(std::string_view compiler_output, const std::filesystem::path& main);

/// Reports the first error that nvcc printed, in one line.
std::string diagnose_nvcc(std::string_view output);

}  // namespace lockstep
