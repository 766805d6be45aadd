// Sorts a file's candles by time, and drops the repeats.
#pragma once

#include <vector>

#include "data/formats/reading.hpp"
#include "strategy/candle.hpp"

namespace lockstep {

/// Reserves room for `count` candles, in huge pages if the system has them. Page faults on small
/// ones would take a third of a large load's time.
void reserve_candles(std::vector<Candle>& candles, std::size_t count);

/// Sorts the candles oldest first, and keeps one for each time. Throws an InputError for two of one
/// time that differ, unless the rules say which to keep.
void put_in_order(std::vector<Candle>& candles, Reading& reading);

}  // namespace lockstep
