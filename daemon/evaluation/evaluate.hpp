#pragma once

#include <filesystem>
#include <stop_token>

#include "daemon/config/config.hpp"
#include "daemon/journal/journal.hpp"

namespace lockstep {

/// Brings the shadow up to the journal's last bar, matches its trades with the live ones, and ranks
/// the live parameters among their neighbours. It reads a snapshot through a connection of its own
/// and writes nothing, so any thread may run it. The journal must hold a bar. Throws Cancelled when
/// stopped.
EvaluationRecord evaluate(const std::filesystem::path& state_folder, const EvaluationConfig& config,
                          const std::stop_token& stop = {});

}  // namespace lockstep
