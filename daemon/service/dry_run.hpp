// Tries what a start would do with the journal, for `lockstep check` and before a reload.
#pragma once

#include <stop_token>
#include <string>

#include "daemon/config/config.hpp"

namespace lockstep {

/// Throws for a journal that is damaged, or that this program cannot read.
void check_journal(const std::filesystem::path& state_folder);

/// Does with the journal and the strategy what a start would, but changes nothing, so another
/// daemon may be running there. Returns in words what a start would find, and throws what it would
/// throw. A fault of the strategy is an InputError.
std::string try_journal(const Config& config, const std::stop_token& stop = {});

}  // namespace lockstep
