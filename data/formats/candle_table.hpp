#pragma once

#include <vector>

#include "data/formats/reading.hpp"
#include "data/formats/table.hpp"

namespace lockstep {

/// Oldest first, by the same names and rules as a CSV file.
std::vector<Candle> read_candle_table(const Table& table, Reading& reading);

}  // namespace lockstep
