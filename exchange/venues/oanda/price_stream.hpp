#pragma once

#include <memory>

#include "exchange/core/venue.hpp"
#include "exchange/venues/oanda/rest.hpp"

namespace lockstep::oanda {

/// The venue streams no candles, and ones made of its prices would differ from its own. So each is
/// fetched once a line of the stream shows that it has closed.
Task<std::shared_ptr<MarketStream>> open_price_stream(std::shared_ptr<Rest> rest, MarketClock clock,
                                                      bool with_quotes);

}  // namespace lockstep::oanda
