// The cells and the header of a CSV file with a time column, as people save them.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "strategy/candle.hpp"

namespace lockstep {

using Cells = std::vector<std::string_view>;

inline constexpr std::string_view csv_separators = ",;\t|";
inline constexpr std::size_t most_title_lines = 20;

/// Failures are InputErrors with the mend. The caller adds the file and the line.
class CsvHeader {
 public:
  CsvHeader(std::string_view line, char separator);

  /// Letter case, angle brackets and the choice of space or underscore make no difference.
  std::optional<std::size_t> find(std::string_view name) const;
  /// The first of these spellings that is there.
  std::size_t require(const std::vector<std::string>& spellings) const;
  bool has_time() const;

  /// Splits a row into one cell a column. False for an empty row.
  bool split(std::string_view line, Cells& cells) const;

 private:
  char separator_;
  std::vector<std::string> names_;  ///< Up to the last column that has one.
};

class TimeColumn {
 public:
  explicit TimeColumn(const CsvHeader& header);
  Millis read(const Cells& cells) const;

 private:
  std::size_t time_;
  std::optional<std::size_t> time_of_day_;  ///< Where `time_` is the date alone.
};

}  // namespace lockstep
