#pragma once

#include "daemon/journal/journal.hpp"
#include "exchange/core/venue.hpp"

namespace lockstep {

/// The candles that open in [from, to) as the venue has them now, but no more than one request a
/// pair. After a failure it gives what it has.
Task<PairCandles> refetch(Venue* venue, std::vector<std::string> pairs, Millis timeframe,
                          Millis from, Millis to);

}  // namespace lockstep
