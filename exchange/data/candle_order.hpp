#pragma once

#include <vector>

#include "exchange/data/reading.hpp"
#include "strategy/candle.hpp"

namespace lockstep {

/// Oldest first, and one candle a time. Throws an InputError for two that differ, unless the rules
/// say which to keep.
void put_in_order(std::vector<Candle>& candles, Reading& reading);

}  // namespace lockstep
