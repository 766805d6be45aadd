#pragma once

#include <filesystem>

#include "base/system/child_process.hpp"

namespace lockstep {

/// Lockstep's folder under XDG_DATA_HOME or HOME. Empty when neither is set.
inline std::filesystem::path user_data_folder() {
  const std::filesystem::path data = environment_variable("XDG_DATA_HOME");
  if (data.is_absolute()) return data / "lockstep";
  const std::filesystem::path home = environment_variable("HOME");
  return home.is_absolute() ? home / ".local/share/lockstep" : std::filesystem::path();
}

}  // namespace lockstep
