#pragma once

#include <vector>

#include "data/formats/reading.hpp"
#include "data/formats/table.hpp"

namespace lockstep {

/// Reads candles from a table, with the same column names and rules as CSV. They come oldest first.
std::vector<Candle> read_candle_table(const Table& table, Reading& reading);

}  // namespace lockstep
