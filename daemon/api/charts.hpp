// What the dashboard draws. The size of each, and the work, do not grow with the journal.
#pragma once

#include <string>

#include "base/json_fwd.hpp"
#include "base/system/sqlite.hpp"

namespace lockstep {

/// Live and backtest equity at a few hundred moments, from the first candle to the last.
Json equity_chart(Database& journal);
/// The pair's latest candles, with the closed trades of both sides.
Json pair_chart(Database& journal, const std::string& pair, std::int64_t timeframe);

}  // namespace lockstep
