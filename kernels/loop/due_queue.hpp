#pragma once

#include "kernels/model/ledger.hpp"
#include "kernels/model/tile.hpp"

namespace lockstep::inline backtester {

/// The rows of a tile in which pairs are due, as bits in the tile's room. The tile's end is always
/// the last of them.
class DueQueue {
 public:
  LOCKSTEP_FN DueQueue(const Tile& tile, int pairs)
      : rows_(tile.due_rows), pairs_(tile.due_pairs), words_(words_for(pairs)), end_(tile.rows) {
    set(rows_, end_);
  }

  LOCKSTEP_FN static std::size_t words_for(std::size_t bits) { return (bits + 63) / 64; }

  LOCKSTEP_FN void add(std::size_t row, int pair) const {
    if (row == end_) return;
    set(rows_, row);
    set(pairs_ + row * words_, pair);
  }

  /// Removes the earliest row, which must not lie before `from`, and returns it.
  LOCKSTEP_FN std::size_t take_row(std::size_t from) const {
    std::size_t word = from / 64;
    while (rows_[word] == 0) ++word;
    return word * 64 + take_lane(rows_[word]);
  }

  /// Lists the row's pairs in their order, and returns how many they are.
  LOCKSTEP_FN int take_pairs(std::size_t row, int* pairs) const {
    int count = 0;
    for (std::size_t word = 0; word < words_; ++word) {
      for (LaneSet& bits = pairs_[row * words_ + word]; bits != 0;)
        pairs[count++] = static_cast<int>(word * 64) + take_lane(bits);
    }
    return count;
  }

  /// Removes all rows after `row`. `pairs` is room for take_pairs().
  LOCKSTEP_FN void clear(std::size_t row, int* pairs) const {
    while ((row = take_row(row)) != end_) take_pairs(row, pairs);
  }

 private:
  LOCKSTEP_FN static void set(LaneSet* words, std::size_t bit) {
    words[bit / 64] |= LaneSet{1} << (bit % 64);
  }

  LaneSet* rows_;
  LaneSet* pairs_;
  std::size_t words_;
  std::size_t end_;
};

}  // namespace lockstep::inline backtester
