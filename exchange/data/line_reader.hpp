#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

struct gzFile_s;

namespace lockstep {

/// Reads a text file line by line, and unpacks it on the way if it is gzipped. Lines end in LF,
/// CRLF or CR. Failures are InputErrors that name the file.
class LineReader {
 public:
  static constexpr std::size_t longest_line = 65'536;

  explicit LineReader(const std::filesystem::path& path);

  /// Valid until the next call.
  std::optional<std::string_view> next();

  /// Of the line last returned, from 1.
  std::size_t line_number() const { return line_number_; }

  /// How far into the file it has read, in bytes as they are stored.
  std::size_t position() const;

 private:
  bool read_more();

  std::string name_;
  std::unique_ptr<gzFile_s, int (*)(gzFile_s*)> file_;
  std::string buffer_;
  std::size_t consumed_ = 0;
  std::size_t line_number_ = 0;
  bool after_carriage_return_ = false;
};

}  // namespace lockstep
