// Reads the numbers, texts and times in the columns of a Table. Failures are InputErrors.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/time/written_time.hpp"
#include "data/formats/table.hpp"
#include "data/formats/text/number_style.hpp"

namespace lockstep {

/// Fetches a column, and checks its length.
TableColumn column_of(const Table& table, std::size_t index);
/// Texts are read as the cells of a CSV file are. A missing number is undefined.
std::vector<double> numbers_of(const Table& table, std::size_t index, NumberStyle style,
                               bool is_volume = false);
std::string text_at(const TableColumn& column, std::size_t row);
/// `clock` holds the time of day, if `time` holds only the date.
WrittenTime time_at(const TableColumn& time, const std::optional<TableColumn>& clock,
                    std::size_t row);
/// A hash of every name and cell, which stands for the table as a file's hash does for the file.
std::string hash_of_cells(const Table& table);

}  // namespace lockstep
