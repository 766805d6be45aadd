#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "daemon/service/probe.hpp"

namespace lockstep {

struct CheckResult {
  std::string name;
  Finding finding;
};

/// Runs the checks of `lockstep doctor`. The configuration file's comes first, and if that fails it
/// is the only one. With `sends_alert`, each channel gets a test message.
std::vector<CheckResult> check_up(const std::filesystem::path& config_file, bool sends_alert);

}  // namespace lockstep
