#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "daemon/service/probe.hpp"

namespace lockstep {

struct Checked {
  std::string name;
  Finding finding;
};

/// All that `lockstep doctor` finds. The file itself comes first, and alone when it is wrong.
/// With `sends_alert`, each channel gets a test message.
std::vector<Checked> check_up(const std::filesystem::path& config_file, bool sends_alert);

}  // namespace lockstep
