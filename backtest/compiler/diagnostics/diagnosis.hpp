#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace lockstep {

/// The first error of all that GCC or Clang printed, at the user's line that caused it, with the
/// mend where one is known. `main` is absolute, as the compiler was given it.
std::string diagnose(std::string_view compiler_output, const std::filesystem::path& main);

/// The first error of all that nvcc printed, in one line.
std::string diagnose_nvcc(std::string_view output);

}  // namespace lockstep
