#pragma once

#include <filesystem>
#include <span>
#include <vector>

#include "kernels/market.hpp"

namespace lockstep {

/// Reads those of the named columns that each file has: see docs/strategies.md. Throws an
/// InputError with the file, the line and the mend.
std::vector<ColumnSeries> read_column_files(std::span<const std::filesystem::path> files,
                                            std::span<const char* const> names);

}  // namespace lockstep
