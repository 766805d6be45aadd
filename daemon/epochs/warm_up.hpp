// Finds how long an epoch's warm-up must be, and gets its candles.
#pragma once

#include <vector>

#include "daemon/config/config.hpp"
#include "daemon/workers/takeover.hpp"
#include "data/store/spans.hpp"
#include "exchange/feed/feed.hpp"

namespace lockstep {

/// Gets a pair's candles within `span`: from the store as far as it has them, and from the venue
/// unless they are `kept` already.
Task<std::vector<Candle>> warm_up_candles(const Config* config, Feed* feed, int pair, TimeSpan span,
                                          std::vector<TimeSpan> kept = {});

struct WarmUpParts {
  const Config* config;
  Feed* feed;
  Journal* journal;
  JournalReader* reader;
  ColumnFiles* columns;
};

/// Journals ever older candles, as far as they are before `present`, until more would change no
/// decision. Sets the epoch's warm-up and shortfall.
Task<> journal_warm_up(WarmUpParts parts, PlannedEpoch* planned, Millis present);

/// Sets the epoch's warm-up and shortfall using only the journal's candles. Returns false when
/// those are too few.
bool fit_warm_up(JournalReader& journal, Epoch& epoch, std::size_t limit);

/// Like fit_warm_up(), but returns false only when the venue may have the missing candles.
bool fit_for_reload(JournalReader& journal, const Config& config, PlannedEpoch& planned);

}  // namespace lockstep
