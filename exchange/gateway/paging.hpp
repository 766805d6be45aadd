// Requests for more than a venue gives, or takes, at once.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "exchange/transport/async.hpp"
#include "strategy/candle.hpp"

namespace lockstep::gateway {

struct Page {
  std::vector<Candle> candles;  ///< Oldest first.
  bool is_last = false;
};

/// Gathers the candles that open in [from, to). `fetch` gives one page that begins at its argument,
/// and may hold candles outside the range. A page that brings nothing newer ends the search.
Task<std::vector<Candle>> fetch_pages(Millis from, Millis to, Millis timeframe,
                                      std::function<Task<Page>(Millis from)> fetch);

/// Splits a list of symbols or streams into lists of at most `size`.
std::vector<std::vector<std::string>> in_batches(const std::vector<std::string>& names,
                                                 std::size_t size);

}  // namespace lockstep::gateway
