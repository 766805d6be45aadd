// The parts of the status that are read from the journal.
#pragma once

#include "daemon/journal/reader.hpp"
#include "daemon/status/status.hpp"

namespace lockstep {

/// What the last run left, so that the API tells the truth while the venue is out of reach.
void show_last_run(StatusBoard& board, JournalReader& journal, const Config& config);

/// The parameters and weights in force, and the latest round.
void show_adaptation(StatusBoard& board, JournalReader& journal, const Settings& settings);

/// That of the latest epoch. A shortfall that is new is logged too.
void show_warm_up(StatusBoard& board, JournalReader& journal);

}  // namespace lockstep
