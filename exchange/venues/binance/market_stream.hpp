#pragma once

#include <memory>
#include <string>
#include <vector>

#include "exchange/core/venue.hpp"
#include "exchange/transport/address.hpp"
#include "exchange/transport/tls.hpp"

namespace lockstep::binance {

struct Subscription {
  std::vector<std::string> symbols;  ///< [pair]
  Millis timeframe = 0;
  bool quotes = false;
  bool replay = false;
};

/// Connects to the websocket of closed candles and best quotes.
Task<std::shared_ptr<MarketStream>> open_market_stream(Url url, TlsContext tls,
                                                       Subscription subscription);

}  // namespace lockstep::binance
