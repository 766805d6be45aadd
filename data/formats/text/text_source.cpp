#include "data/formats/text/text_source.hpp"

#include <cerrno>
#include <cstdint>
#include <utility>

#include <iconv.h>

#include "base/error.hpp"

namespace lockstep {

TextSource::TextSource(std::unique_ptr<ByteSource> bytes, std::string name)
    : bytes_(std::move(bytes)), name_(std::move(name)) {
  read_more();
  if (buffer_.starts_with("\xEF\xBB\xBF")) consumed_ = 3;
}

TextSource::TextSource(const std::filesystem::path& file)
    : TextSource(blaming(file.string(), [&] { return open_bytes(file); }), file.string()) {}

/// Without a mark, UTF-16 shows in the empty half of each ASCII letter.
void TextSource::detect_encoding() {
  const auto is_empty_from = [&](std::size_t first) {
    return raw_.size() >= 4 && raw_[first] == 0 && raw_[first + 2] == 0 && raw_[1 - first] != 0;
  };
  const bool is_little = raw_.starts_with("\xFF\xFE") || is_empty_from(1);
  if (!is_little && !raw_.starts_with("\xFE\xFF") && !is_empty_from(0)) return;
  iconv_t converter = iconv_open("UTF-8", is_little ? "UTF-16LE" : "UTF-16BE");
  if (reinterpret_cast<std::intptr_t>(converter) == -1) {
    throw InputError("is UTF-16, which this system's iconv lacks; save it as UTF-8");
  }
  from_utf16_ = {converter, iconv_close};
}

void TextSource::append_decoded() {
  const std::size_t kept = buffer_.size();
  buffer_.resize(kept + 2 * raw_.size());
  char* in = raw_.data();
  char* out = &buffer_[kept];
  std::size_t in_left = raw_.size();
  std::size_t out_left = 2 * raw_.size();
  const std::size_t result = iconv(from_utf16_.get(), &in, &in_left, &out, &out_left);
  if (result == static_cast<std::size_t>(-1) && errno != EINVAL) {
    throw InputError("is damaged UTF-16; export it again");
  }
  buffer_.resize(buffer_.size() - out_left);
  raw_.erase(0, raw_.size() - in_left);
}

bool TextSource::read_more() {
  constexpr std::size_t piece = 1U << 17U;
  return blaming(name_, [&] {
    buffer_.erase(0, std::exchange(consumed_, 0));
    const std::size_t old_text = buffer_.size();
    const std::size_t kept = raw_.size();
    raw_.resize(kept + piece);
    const std::size_t count = bytes_->read({&raw_[kept], piece});
    raw_.resize(kept + count);
    if (std::exchange(is_at_start_, false)) detect_encoding();
    if (from_utf16_) {
      append_decoded();
      if (count == 0 && !raw_.empty()) throw InputError("the UTF-16 is cut short; export it again");
    } else {
      buffer_ += raw_;
      raw_.clear();
    }
    if (buffer_.find('\0', old_text) != std::string::npos) {
      throw InputError("is not text in UTF-8 or UTF-16; is this the right file?");
    }
    return count > 0;
  });
}

}  // namespace lockstep
