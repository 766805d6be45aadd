#include "data/formats/text/line_reader.hpp"

#include <cstring>

#include "base/error.hpp"

namespace lockstep {

std::optional<std::string_view> LineReader::next() {
  for (bool more = true;; more = text_.read_more()) {
    if (after_carriage_return_ && !text_.ahead().empty()) {
      if (text_.ahead().front() == '\n') text_.consume(1);
      after_carriage_return_ = false;
    }
    const std::string_view rest = text_.ahead();
    // NOLINTNEXTLINE(bugprone-suspicious-stringview-data-usage): a NUL follows it
    const std::size_t length = std::strcspn(rest.data(), "\r\n");
    if (length > longest_line) {
      throw InputError("{}:{}: the line is longer than {} bytes; is this the right file?",
                       text_.name(), line_number_ + 1, longest_line);
    }
    const bool ended = length < rest.size();
    if (!ended && more) continue;
    if (rest.empty()) return std::nullopt;
    after_carriage_return_ = ended && rest[length] == '\r';
    text_.consume(ended ? length + 1 : length);
    ++line_number_;
    return rest.substr(0, length);
  }
}

}  // namespace lockstep
