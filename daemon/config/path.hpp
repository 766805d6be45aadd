#pragma once

#include <filesystem>
#include <string>

#include "base/error.hpp"
#include "base/text.hpp"

namespace lockstep {

/// Resolves a path that a configuration file in `folder` has written.
inline std::filesystem::path path_of(const std::string& text, const std::filesystem::path& folder) {
  if (text.empty() || text.starts_with('~') || text.find('\0') != std::string::npos) {
    throw InputError("{} is not a usable path; write it out in full", excerpt(text));
  }
  return (folder / text).lexically_normal();
}

}  // namespace lockstep
