#pragma once

#include <filesystem>
#include <optional>
#include <string_view>

#include "data/formats/text/text_source.hpp"

namespace lockstep {

inline constexpr std::size_t longest_line = 65'536;

/// Lines end in LF, CRLF or CR. Failures are InputErrors that name the file.
class LineReader {
 public:
  explicit LineReader(TextSource text) : text_(std::move(text)) {}
  explicit LineReader(const std::filesystem::path& file) : text_(file) {}

  /// Valid until the next call.
  std::optional<std::string_view> next();
  /// Of the line last returned, from 1.
  std::size_t line_number() const { return line_number_; }
  const TextSource& text() const { return text_; }

 private:
  TextSource text_;
  std::size_t line_number_ = 0;
  bool after_carriage_return_ = false;
};

}  // namespace lockstep
