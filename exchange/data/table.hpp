// Typed columns, as Arrow files and Python's frames have them.
#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <variant>
#include <vector>

#include "strategy/candle.hpp"

namespace lockstep {

struct TimeValues {
  std::vector<Millis> values;  ///< Negative where one is missing.
  bool has_zone = true;
};

/// A missing number is a NaN, and a missing text is empty.
using TableColumn = std::variant<std::vector<double>, TimeValues, std::vector<std::string>>;

struct Table {
  std::vector<std::string> names;
  std::size_t rows = 0;
  /// Only the columns that are needed are asked for.
  std::function<TableColumn(std::size_t)> column;
};

enum class TableFormat : std::uint8_t { feather, parquet };

}  // namespace lockstep
