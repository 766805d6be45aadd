#pragma once

#include <span>
#include <string>

#include "exchange/data/candle_rows.hpp"
#include "exchange/data/csv_cells.hpp"
#include "exchange/data/number_style.hpp"

namespace lockstep {

/// Turns rows of text into candles.
class RowParser {
 public:
  /// `sample` is the first rows, which settle the style of numbers and the choice of a volume.
  RowParser(const CandleColumns& columns, std::size_t width, std::span<const Cells> sample,
            Reading& reading);

  /// Before any row: whether all the sample's numbers are like 42.100.
  bool guesses_point() const { return has_points_ && numbers_.mark() == DecimalMark::automatic; }

  /// Returns false, and does nothing, for a row that is all words.
  bool parse(std::size_t row, const Cells& cells, CandleRows& rows);

 private:
  Candle read_values(const Cells& cells);

  CandleColumns columns_;
  std::size_t width_;
  NumberStyle numbers_;
  bool has_points_ = false;
  bool has_compact_times_ = false;
  std::string symbol_;
};

/// For rows with no header: a time or a date and a time, four prices, and a volume if there is
/// more.
std::optional<CandleColumns> columns_by_place(const Cells& row);

}  // namespace lockstep
