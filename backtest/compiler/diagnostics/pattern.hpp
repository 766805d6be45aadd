#pragma once

#include <memory>
#include <string>
#include <string_view>

#include <regex.h>

namespace lockstep {

/// A POSIX extended regular expression, in which the C library also knows \w, \s and \b.
/// It stands in for std::regex, which adds many seconds to the compilation of each unit.
class Pattern {
 public:
  /// Throws std::logic_error if the expression is malformed.
  explicit Pattern(const std::string& expression);

  bool is_found_in(const std::string& text) const;
  /// Replaces every match with the literal `replacement`. It stops at a match that is empty.
  std::string replace_in(const std::string& text, std::string_view replacement) const;

 private:
  std::shared_ptr<regex_t> compiled_;
};

}  // namespace lockstep
