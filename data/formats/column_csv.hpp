// Reads the CSV files of outside data, such as funding rates, that strategies see as columns.
#pragma once

#include <filesystem>
#include <span>
#include <vector>

#include "data/formats/rows/column_rows.hpp"

namespace lockstep {

/// Reads whichever of the named columns the file has, as docs/strategies.md describes. Throws an
/// InputError with the file, the line and the fix.
void add_column_file(ColumnValues& values, const std::filesystem::path& file,
                     std::span<const char* const> names, const ColumnRequest& request);

std::vector<ColumnSeries> read_column_files(std::span<const std::filesystem::path> files,
                                            std::span<const char* const> names,
                                            const ColumnRequest& request = {});

}  // namespace lockstep
