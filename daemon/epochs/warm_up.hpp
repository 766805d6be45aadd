// How long an epoch's warm-up is, and where its candles come from.
#pragma once

#include <vector>

#include "daemon/config/config.hpp"
#include "daemon/workers/takeover.hpp"
#include "data/store/spans.hpp"
#include "exchange/feed/feed.hpp"

namespace lockstep {

/// A pair's candles within `span`: from the store as far as it has them, and from the venue unless
/// they are `kept` already.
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

/// The same with the candles that the journal has. False when those are too few.
bool fit_warm_up(JournalReader& journal, Epoch& epoch, std::size_t limit);

/// As that, but false only when the venue may have the rest.
bool fit_for_reload(JournalReader& journal, const Config& config, PlannedEpoch& planned);

}  // namespace lockstep
