#pragma once

#include <optional>
#include <string_view>

#include "data/formats/reading.hpp"

namespace lockstep {

/// Reads the numbers of one file, which marks decimals with a point or with a comma throughout, and
/// may group thousands with the other, a space or an apostrophe.
class NumberStyle {
 public:
  explicit NumberStyle(DecimalMark mark = DecimalMark::automatic) : mark_(mark) {}

  /// The first number that can be read only one way settles the style.
  void learn_from(std::string_view text);
  DecimalMark mark() const { return mark_; }

  /// Throws an InputError for what is no number or is in the other style, and an AmbiguousNumber
  /// for one that could be in either.
  double read(std::string_view text);

  /// Like read(), but it also takes K, M, B or T for thousands, millions, billions or trillions.
  double read_volume(std::string_view text);

  /// Whether the text is a number in either style.
  static bool is_number(std::string_view text);

 private:
  DecimalMark mark_;
};

/// Whether a cell is empty, or marks a missing value as `null`, `n/a` or a dash does.
bool is_missing(std::string_view cell);

struct AmbiguousNumber : InputError {
  using InputError::InputError;
};

}  // namespace lockstep
