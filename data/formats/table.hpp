// A table of typed columns, as Arrow files and Python's data frames hold.
#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <variant>
#include <vector>

#include "strategy/candle.hpp"

namespace lockstep {

struct TimeValues {
  static constexpr Millis missing = INT64_MIN;

  std::vector<Millis> values;
  bool has_zone = true;
  std::string zone;  ///< The zone in which the times are shown, if it is known.
};

/// A missing number is a NaN, and a missing text is empty.
using TableColumn = std::variant<std::vector<double>, TimeValues, std::vector<std::string>>;

struct Table {
  std::vector<std::string> names;
  std::size_t rows = 0;
  /// Fetches a column by its index, so that unneeded columns are never converted.
  std::function<TableColumn(std::size_t)> column;
};

enum class TableFormat : std::uint8_t { feather, parquet };

}  // namespace lockstep
