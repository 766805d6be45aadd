#include "exchange/data/line_reader.hpp"

#include <algorithm>
#include <cerrno>
#include <system_error>
#include <utility>

#include <zlib.h>

#include "base/error.hpp"

namespace lockstep {

LineReader::LineReader(const std::filesystem::path& path)
    : name_(path.string()), file_(gzopen(path.c_str(), "rbe"), gzclose) {
  if (!file_) {
    throw InputError("{}: cannot be opened ({}); check the path", name_,
                     std::generic_category().message(errno));
  }
  read_more();
  if (buffer_.starts_with("\xEF\xBB\xBF")) consumed_ = 3;
  if (buffer_.starts_with("\xFF\xFE") || buffer_.starts_with("\xFE\xFF")) {
    throw InputError("{}: is UTF-16 text; save it as UTF-8", name_);
  }
  constexpr std::size_t sniffed = 512;
  if (buffer_.find('\0') < sniffed) {
    throw InputError("{}: is not UTF-8 text; give a plain or gzipped text file", name_);
  }
}

bool LineReader::read_more() {
  constexpr unsigned chunk = 1U << 17U;
  buffer_.erase(0, std::exchange(consumed_, 0));
  const std::size_t kept = buffer_.size();
  buffer_.resize(kept + chunk);
  const int count = gzread(file_.get(), &buffer_[kept], chunk);
  int status = Z_OK;
  gzerror(file_.get(), &status);
  if (status == Z_ERRNO) {
    throw InputError("{}: cannot be read ({}); give a file", name_,
                     std::generic_category().message(errno));
  }
  if (status != Z_OK) {
    throw InputError("{}: the gzip data is {}; copy or download the file again", name_,
                     status == Z_BUF_ERROR ? "cut short" : "damaged");
  }
  buffer_.resize(kept + count);
  return count > 0;
}

std::size_t LineReader::position() const { return std::max<z_off_t>(0, gzoffset(file_.get())); }

std::optional<std::string_view> LineReader::next() {
  for (bool more = true;; more = read_more()) {
    if (after_carriage_return_ && consumed_ < buffer_.size()) {
      if (buffer_[consumed_] == '\n') ++consumed_;
      after_carriage_return_ = false;
    }
    const std::string_view rest = std::string_view(buffer_).substr(consumed_);
    const std::size_t length =
        std::ranges::find_if(rest, [](char letter) { return letter == '\n' || letter == '\r'; }) -
        rest.begin();
    if (length > longest_line) {
      throw InputError("{}:{}: the line is longer than {} bytes; is this the right file?", name_,
                       line_number_ + 1, longest_line);
    }
    const bool ended = length < rest.size();
    if (!ended && more) continue;
    if (rest.empty()) return std::nullopt;

    after_carriage_return_ = ended && rest[length] == '\r';
    consumed_ += ended ? length + 1 : length;
    ++line_number_;
    return rest.substr(0, length);
  }
}

}  // namespace lockstep
