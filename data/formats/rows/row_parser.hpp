#pragma once

#include <span>
#include <string>

#include "data/formats/rows/candle_rows.hpp"
#include "data/formats/text/csv_cells.hpp"
#include "data/formats/text/number_style.hpp"

namespace lockstep {

/// Turns rows of text into candles.
class RowParser {
 public:
  /// `sample` is the first rows, which settle the style of numbers and the choice of a volume.
  RowParser(const CandleColumns& columns, std::size_t width, std::span<const Cells> sample,
            Reading& reading);

  /// Whether the sample's points could mark either decimals or thousands, as in 42.100. Ask before
  /// parsing any row.
  bool guesses_point() const { return has_points_ && numbers_.mark() == DecimalMark::automatic; }

  /// Returns false, and does nothing, for a row that is all words.
  bool parse(std::size_t row, const Cells& cells, CandleRows& rows);

 private:
  Candle read_values(const Cells& cells);
  /// Returns undefined if the cell is not a number.
  double read_if_number(const Cells& cells, std::size_t column) const;
  /// Records a faulty row, unless it is a row of totals.
  void refuse(std::size_t row, const Cells& cells, std::string_view fault, CandleRows& rows) const;

  CandleColumns columns_;
  std::size_t width_;
  TimeStyle time_;
  NumberStyle numbers_;
  bool has_points_ = false;
  std::string symbol_;
};

/// Returns CandleColumns::by_place() if the row has a time and prices in those columns.
std::optional<CandleColumns> columns_by_place(const Cells& row, const FileLayout& layout);

/// Notes how rows with no header are read. The note is a warning if they have more cells than
/// usual.
void note_reading_by_place(const CandleColumns& columns, std::size_t width, Reading& reading);

}  // namespace lockstep
