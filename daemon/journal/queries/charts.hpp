// Reads what the dashboard draws. Neither the answers nor the work grow with the journal.
#pragma once

#include <string>

#include "base/json_fwd.hpp"
#include "daemon/journal/reader.hpp"

namespace lockstep {

/// Live and backtest equity at a few hundred moments, from the first candle to the last.
Json equity_chart(JournalReader& journal);
/// The pair's latest candles, with the closed trades of both sides.
Json pair_chart(JournalReader& journal, const std::string& pair, std::int64_t timeframe);

}  // namespace lockstep
