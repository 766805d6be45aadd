#pragma once

#include <string>
#include <vector>

#include "kernels/model/market.hpp"

namespace lockstep {

/// Records which way each pair moved on each day. That recognises the same candles in a file that
/// was renamed, cut, extended, rounded or repaired, or that has another timeframe.
struct Footprint {
  /// Fewer days in common than this could agree by chance.
  static constexpr std::size_t fewest_days = 20;

  std::int64_t first_date = 0;  ///< In days since 1970.
  /// A line for each pair, with a letter for each date: + or -, or a space for no move.
  std::string moves;

  static Footprint of(const Market& market);
  /// Whether some pair here and some pair in `other` moved the same way on at least nine in ten of
  /// the days that they share.
  bool shares_a_pair_with(const Footprint& other) const;
};

}  // namespace lockstep
