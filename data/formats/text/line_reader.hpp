#pragma once

#include <filesystem>
#include <optional>
#include <string_view>

#include "data/formats/text/text_source.hpp"

namespace lockstep {

inline constexpr std::size_t longest_line = 65'536;

/// Reads text line by line, with LF, CRLF or CR endings. Failures are InputErrors that name the
/// file.
class LineReader {
 public:
  explicit LineReader(TextSource text) : text_(std::move(text)) {}
  explicit LineReader(const std::filesystem::path& file) : text_(file) {}

  /// The next line, or nothing at the end. The view is valid until the next call.
  std::optional<std::string_view> next();
  /// The number of the line that was last returned, from 1.
  std::size_t line_number() const { return line_number_; }
  const TextSource& text() const { return text_; }

 private:
  TextSource text_;
  std::size_t line_number_ = 0;
  bool after_carriage_return_ = false;
};

}  // namespace lockstep
