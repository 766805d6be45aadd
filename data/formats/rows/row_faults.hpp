#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string>

#include "strategy/candle.hpp"

namespace lockstep {

/// Open, high, low and close. One that could not be read is undefined.
using Prices = std::array<double, 4>;

/// The rows of a file that have a fault. What can be advised depends on all of them.
class RowFaults {
 public:
  enum class Kind : std::uint8_t {
    other,
    range,           ///< Its prices contradict each other.
    little_outside,  ///< --widen-range would mend it.
  };

  void add(std::size_t row, std::string_view fault, const Prices& prices, Kind kind);

  std::size_t count() const { return count_; }
  std::size_t first_row() const { return first_row_; }

  /// The first fault, and the mends that would not spoil the `sound` candles' result.
  std::string refusal(std::span<const Candle> sound) const;
  /// What skipping them has dropped.
  std::string skipped(std::span<const Candle> sound) const;

 private:
  /// Whether they hold the file's highest or lowest price, or its widest range.
  bool are_extreme(std::span<const Candle> sound) const;

  std::size_t count_ = 0;
  std::size_t of_range_ = 0;
  std::size_t first_row_ = 0;
  std::string first_;
  Kind first_kind_ = Kind::other;
  double lowest_ = 0;
  double highest_ = 0;
  double widest_ = 0;  ///< High over low.
};

}  // namespace lockstep
