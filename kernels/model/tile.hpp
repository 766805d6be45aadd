#pragma once

#include <cstddef>

#include "strategy/lanes.hpp"

namespace lockstep::inline backtester {

/// What the loop needs to know of one pair in one row, and of its next candle.
struct TileCell {
  double next_low;  ///< The Reach of the next row's candle.
  double next_high;
  double close;
  /// The first row of the tile, from this one on, in which the pair has no candle, or else the
  /// tile's end. It counts from the tile's first row.
  std::size_t gap;
};

/// AccountSettings::holding_periods_by() at a row's open and close.
struct HoldingPeriods {
  double at_open;
  double at_close;
};

struct CloseRange {
  double lowest = 0;
  double highest = 0;

  LOCKSTEP_FN CloseRange with(const CloseRange& other) const {
    return {lesser(lowest, other.lowest), greater(highest, other.highest)};
  }
};

/// A stretch of a job's rows that is small enough for the cache. Many blocks of parameter sets go
/// through it, one after another, so what they share is worked out once. It never holds the job's
/// last row, and either all its rows trade or none does.
struct Tile {
  std::size_t first = 0;
  std::size_t rows = 0;
  std::size_t stride = 0;  ///< How far apart two pairs are, in `cells` and in the series' values.
  bool trades = false;
  const TileCell* cells = nullptr;  ///< [pair][row]
  /// The rows that end a day, counted from the tile's first, and then `rows`.
  const std::size_t* day_ends = nullptr;
  /// [level][row]: of the 2^level closes from that row on. Only for one pair and many blocks.
  const CloseRange* extremes = nullptr;

  /// [pair][row]: see equity_needed(). It is null where no account can be closed out.
  const double* equity_needed = nullptr;
  const HoldingPeriods* periods = nullptr;  ///< [row], if holding is charged.

  // Room for the loop. Each block leaves the first two as it found them, all 0.
  LaneSet* due_rows = nullptr;    ///< One bit for each row, and one for the tile's end.
  LaneSet* due_pairs = nullptr;   ///< [row][word]: one bit for each pair.
  LaneSet* held_pairs = nullptr;  ///< One bit for each pair, in any state.
  int* pair_list = nullptr;

  LOCKSTEP_FN std::size_t place(std::size_t row, int pair) const { return pair * stride + row; }
  LOCKSTEP_FN const TileCell& cell(std::size_t row, int pair) const {
    return cells[place(row, pair)];
  }
};

}  // namespace lockstep::inline backtester
