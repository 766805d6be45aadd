#pragma once

#include <filesystem>
#include <vector>

#include "strategy/candle.hpp"

namespace lockstep {

/// Reads the CSV or CSV.gz of docs/backtesting.md, oldest first. Throws an InputError with the
/// file, the line and the mend.
std::vector<Candle> read_candle_csv(const std::filesystem::path& path);

}  // namespace lockstep
