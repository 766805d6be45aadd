#pragma once

#include <filesystem>
#include <functional>
#include <vector>

#include "strategy/candle.hpp"

namespace lockstep {

/// Told now and then how many bytes have been read.
using OnBytes = std::function<void(std::size_t)>;

/// Reads the CSV or CSV.gz of docs/backtesting.md, oldest first. Throws an InputError with the
/// file, the line and the mend.
std::vector<Candle> read_candle_csv(const std::filesystem::path& path,
                                    const OnBytes& on_bytes = {});

}  // namespace lockstep
