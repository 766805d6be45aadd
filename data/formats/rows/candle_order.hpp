#pragma once

#include <vector>

#include "data/formats/reading.hpp"
#include "strategy/candle.hpp"

namespace lockstep {

/// Room for so many, in huge pages where the system has them: faults on small ones take a third of
/// a large load's time.
void reserve_candles(std::vector<Candle>& candles, std::size_t count);

/// Oldest first, and one candle a time. Throws an InputError for two that differ, unless the rules
/// say which to keep.
void put_in_order(std::vector<Candle>& candles, Reading& reading);

}  // namespace lockstep
