// The cells of a CSV file, as people save them.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/written_time.hpp"
#include "exchange/data/column_names.hpp"

namespace lockstep {

using Cells = std::vector<std::string_view>;

inline constexpr std::string_view csv_separators = "\t;|,";
inline constexpr std::size_t most_title_lines = 20;

/// Without their blanks and quotes. False when a quote is left open, so that the row goes on in the
/// next line.
bool split_cells(std::string_view line, char separator, Cells& cells);

/// Up to the last that is not empty.
std::size_t filled_width(const Cells& cells);

/// Throws an InputError unless the row has a cell for each of `width` columns, and nothing beyond.
void check_width(const Cells& cells, std::size_t width);

/// Throws an InputError for what is not a time.
WrittenTime read_time(const Cells& cells, const TimeColumns& columns);

}  // namespace lockstep
