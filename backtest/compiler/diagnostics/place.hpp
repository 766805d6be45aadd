#pragma once

#include <cstddef>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

namespace lockstep {

/// A line of a user's file, for showing in a message.
struct Place {
  std::filesystem::path file;
  std::size_t line = 0;
  std::string code;

  static Place at(const std::filesystem::path& file, std::size_t line);
  /// Takes a path as a compiler prints it. Returns nothing for Lockstep's or the system's headers.
  static std::optional<Place> in_users_file(std::string_view file, std::size_t line,
                                            const std::filesystem::path& main);
  /// The first line whose code, without any comment, passes the test.
  static std::optional<Place> find(const std::filesystem::path& file,
                                   const std::function<bool(std::string_view)>& test);
  /// The line of LOCKSTEP_STRATEGY, or else the last line. Faults of the whole strategy are shown
  /// there.
  static Place of_strategy(const std::filesystem::path& file);

  /// Returns "file:line".
  std::string name() const;
  /// Returns "file:line: message", with the line's code below it.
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
