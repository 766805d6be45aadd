#pragma once

#include <vector>

#include "daemon/config/config.hpp"
#include "daemon/workers/takeover.hpp"
#include "exchange/feed/feed.hpp"
#include "exchange/store/spans.hpp"

namespace lockstep {

/// A pair's candles within `span`: from the store as far as it has them, and the rest from the
/// venue.
Task<std::vector<Candle>> warm_up_candles(const Config* config, Feed* feed, int pair,
                                          TimeSpan span);

struct WarmUpParts {
  const Config* config;
  Feed* feed;
  Journal* journal;
  JournalReader* reader;
};

/// Journals the candles that warm the strategy up for that epoch, as far as they are before
/// `present`.
Task<> journal_warm_up(WarmUpParts parts, PlannedEpoch planned, Millis present);

}  // namespace lockstep
