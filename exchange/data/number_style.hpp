#pragma once

#include <string_view>

namespace lockstep {

/// Reads the numbers of one file, which marks decimals with a point or with a comma throughout, and
/// may group thousands with the other. The first number that can be read only one way settles
/// which.
class NumberStyle {
 public:
  /// Throws an InputError for what is no number, is in the other style, or could be in either.
  double read(std::string_view text);

 private:
  char decimal_mark_ = 0;
};

}  // namespace lockstep
