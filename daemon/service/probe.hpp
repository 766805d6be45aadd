// Looks at what a configuration relies on, and changes nothing.
#pragma once

#include <array>
#include <stop_token>
#include <string>

#include "daemon/config/config.hpp"

namespace lockstep {

LOCKSTEP_NAMED_ENUM(Health, ok, warning, failed, skipped);

struct Finding {
  Health health = Health::skipped;
  std::string text;
};

struct Probe {
  Finding clock;
  Finding venue;
  Finding keys;
};

/// Asks the venue for its time and its rules, and in live mode reads the account. It places no
/// order, obeys a ban that the state folder records, and gives up after half a minute.
Probe probe_venue(const Config& config, const std::stop_token& stop = {});

Finding probe_disk(const std::filesystem::path& state_folder);

}  // namespace lockstep
