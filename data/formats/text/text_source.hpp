#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "data/formats/text/bytes.hpp"

namespace lockstep {

/// A file's text in UTF-8, a piece at a time and without its byte-order mark. It may be UTF-16.
/// Failures are InputErrors that begin with `name`.
class TextSource {
 public:
  TextSource(std::unique_ptr<ByteSource> bytes, std::string name);
  explicit TextSource(const std::filesystem::path& file);

  const std::string& name() const { return name_; }
  /// What has been read and not consumed. A NUL follows it, and none is in it.
  std::string_view ahead() const { return std::string_view(buffer_).substr(consumed_); }
  void consume(std::size_t count) { consumed_ += count; }
  /// Makes ahead() longer, and moves it. False at the end.
  bool read_more();
  double share_read() const { return bytes_->share_read(); }

 private:
  void detect_encoding();
  void append_decoded();

  std::unique_ptr<ByteSource> bytes_;
  std::string name_;
  std::string raw_;  ///< Not yet decoded.
  std::shared_ptr<void> from_utf16_;
  bool is_at_start_ = true;
  std::string buffer_;
  std::size_t consumed_ = 0;
};

}  // namespace lockstep
