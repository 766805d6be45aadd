// Reads the rounds of adaptation back from the journal.
#pragma once

#include <optional>

#include "daemon/journal/reader.hpp"
#include "daemon/journal/round_record.hpp"

namespace lockstep {

std::optional<RoundRecord> latest_round(JournalReader& journal);

/// The latest round that promoted these parameters and has not been rolled back.
std::optional<RoundRecord> round_that_promoted(JournalReader& journal, const NamedParams& params);

}  // namespace lockstep
