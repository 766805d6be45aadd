// Fills in the parts of the status that are read from the journal.
#pragma once

#include "daemon/journal/reader.hpp"
#include "daemon/status/status.hpp"

namespace lockstep {

/// Shows what the last run left, so that the API tells the truth while the venue is out of reach.
void show_last_run(StatusBoard& board, JournalReader& journal, const Config& config);

/// Shows the parameters and weights in force, and the latest round.
void show_adaptation(StatusBoard& board, JournalReader& journal, const Settings& settings);

/// Shows the latest epoch's warm-up. A shortfall that is new is logged too.
void show_warm_up(StatusBoard& board, JournalReader& journal);

}  // namespace lockstep
