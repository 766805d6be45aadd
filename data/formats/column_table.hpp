#pragma once

#include <span>
#include <string>

#include "data/formats/rows/column_rows.hpp"
#include "data/formats/table.hpp"

namespace lockstep {

/// Reads a strategy's columns from a table, with the same column names and rules as CSV. If `pair`
/// is not empty, every row is for that pair.
void add_column_table(ColumnValues& values, const Table& table, const std::string& pair,
                      std::span<const char* const> names, const ColumnRequest& request);

}  // namespace lockstep
