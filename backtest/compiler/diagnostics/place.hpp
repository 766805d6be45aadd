#pragma once

#include <cstddef>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

namespace lockstep {

/// A line of a user's file.
struct Place {
  std::filesystem::path file;
  std::size_t line = 0;
  std::string code;

  static Place at(const std::filesystem::path& file, std::size_t line);
  /// Nothing for a file of Lockstep's or of the system's. It takes the path as a compiler spells
  /// it.
  static std::optional<Place> in_users_file(std::string_view file, std::size_t line,
                                            const std::filesystem::path& main);
  /// The first line that passes the test once its comment is taken off.
  static std::optional<Place> find(const std::filesystem::path& file,
                                   const std::function<bool(std::string_view)>& test);
  /// The line of LOCKSTEP_STRATEGY, or else the last: for faults of the strategy as a whole.
  static Place of_strategy(const std::filesystem::path& file);

  /// "file:line"
  std::string name() const;
  /// "file:line: message", and the code below.
  std::string report(std::string_view message) const;
};

/// A "file:line:column" in a compiler's output. The views point into that output.
struct CompilerLocation {
  std::string_view file;
  std::size_t line = 0;
  std::size_t column = 0;
  std::string_view rest;  ///< The text after the column and the separator.

  /// Reads the location with which `text` begins, and which `separator` must follow.
  static std::optional<CompilerLocation> parse(std::string_view text, std::string_view separator);
};

inline bool mentions(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

}  // namespace lockstep
