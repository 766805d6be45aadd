// Splits the rows of a CSV file into cells, and reads the times in them.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/time/written_time.hpp"
#include "data/formats/rows/column_names.hpp"
#include "data/formats/text/line_reader.hpp"

namespace lockstep {

using Cells = std::vector<std::string_view>;

inline constexpr std::string_view csv_separators = "\t;|,";
inline constexpr std::size_t most_title_lines = 20;

/// Splits a line into cells, without their blanks and quotes. Returns false if a quote is left
/// open, which means that the row goes on in the next line.
bool split_cells(std::string_view line, char separator, Cells& cells);

/// Splits the next row, which goes on through further lines while a quote is open. `joined` then
/// holds its text.
std::optional<std::string_view> next_row(LineReader& lines, char separator, Cells& cells,
                                         std::string& joined);

/// The number of cells up to the last one that is not empty.
std::size_t filled_width(const Cells& cells);

/// Throws an InputError unless the row has a cell for each of `width` columns, and nothing beyond.
void check_width(const Cells& cells, std::size_t width);

/// Whether no cell is a number or a time.
bool is_all_words(const Cells& cells);

/// Whether a cell calls the row a total or an average, as spreadsheets add them.
bool is_labelled_as_totals(const Cells& cells);

/// Throws an InputError for what is not a time.
WrittenTime read_time(const Cells& cells, const TimeColumns& columns);

/// Reads the times of one file. Its first rows show whether 2024013112 is a date and an hour or a
/// count since 1970.
class TimeStyle {
 public:
  TimeStyle(const TimeColumns& columns, std::span<const Cells> sample);

  /// Throws an InputError for what is not a time.
  WrittenTime read(const Cells& cells) const;

 private:
  TimeColumns columns_;
  bool is_compact_ = false;
};

}  // namespace lockstep
