#pragma once

#include <vector>

#include "daemon/config/config.hpp"
#include "exchange/feed/feed.hpp"
#include "exchange/store/spans.hpp"

namespace lockstep {

/// A pair's candles within `span`: from the store as far as it has them, and the rest from the
/// venue.
Task<std::vector<Candle>> warm_up_candles(const Config* config, Feed* feed, int pair,
                                          TimeSpan span);

}  // namespace lockstep
