#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string>

#include "strategy/candle.hpp"

namespace lockstep {

/// A row's open, high, low and close. A price that could not be read is undefined.
using Prices = std::array<double, 4>;

/// Collects a file's faulty rows, since the right advice depends on all of them together.
class RowFaults {
 public:
  enum class Kind : std::uint8_t {
    other,
    range,           ///< The row's prices contradict each other.
    little_outside,  ///< --widen-range would fix the row.
  };

  void add(std::size_t row, std::string_view fault, const Prices& prices, Kind kind);

  std::size_t count() const { return count_; }
  std::size_t first_row() const { return first_row_; }

  /// The error message: the first fault, and those fixes that would not distort the `sound`
  /// candles.
  std::string refusal(std::span<const Candle> sound) const;
  /// The warning that says what --skip-bad-rows has dropped.
  std::string skipped(std::span<const Candle> sound) const;

 private:
  /// Whether the faulty rows hold the file's highest price, its lowest, or its widest range.
  bool are_extreme(std::span<const Candle> sound) const;

  std::size_t count_ = 0;
  std::size_t of_range_ = 0;
  std::size_t first_row_ = 0;
  std::string first_;
  Kind first_kind_ = Kind::other;
  double lowest_ = 0;
  double highest_ = 0;
  double widest_ = 0;  ///< The largest ratio of high to low.
};

}  // namespace lockstep
