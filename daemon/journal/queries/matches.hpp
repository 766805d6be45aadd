// Reads the stored comparisons of live trades with the backtest's. Each is given as its stored
// JSON, with its `id` and the id of its `evaluation` in front.
#pragma once

#include <cstdint>

#include "base/json_fwd.hpp"
#include "daemon/journal/reader.hpp"

namespace lockstep {

/// Gives null when there is no such match.
Json match_by_id(JournalReader& journal, std::int64_t id);
/// Gives null when that live trade has no match yet.
Json match_of_trade(JournalReader& journal, std::int64_t trade);
/// An array of the five largest differences among the latest thousand matches.
Json largest_recent_differences(JournalReader& journal);

bool has_trade(JournalReader& journal, std::int64_t trade);
/// The capital of the first epoch, or nothing before that.
std::optional<double> first_capital(JournalReader& journal);

}  // namespace lockstep
