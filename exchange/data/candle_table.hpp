#pragma once

#include <vector>

#include "exchange/data/reading.hpp"
#include "exchange/data/table.hpp"

namespace lockstep {

/// Oldest first, by the same names and rules as a CSV file.
std::vector<Candle> read_candle_table(const Table& table, Reading& reading);

}  // namespace lockstep
