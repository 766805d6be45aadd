#include "daemon/config/depth.hpp"

#include <algorithm>
#include <string>

#include "base/error.hpp"

namespace lockstep {
namespace {

/// The place of the last character of the string that begins at `at`, or the text's size.
std::size_t end_of_string(std::string_view text, std::size_t at) {
  const char quote = text[at];
  const std::string triple(3, quote);
  const std::string_view mark =
      std::string_view(triple).substr(0, text.substr(at).starts_with(triple) ? 3 : 1);
  for (at += mark.size(); at < text.size(); ++at) {
    if (quote == '"' && text[at] == '\\') {
      ++at;
    } else if (text.substr(at).starts_with(mark)) {
      // A string of several lines may end in quotes of its own.
      return mark.size() == 1 ? at : std::min(text.find_first_not_of(quote, at), text.size()) - 1;
    }
  }
  return text.size();
}

}  // namespace

void check_toml_depth(std::string_view file, std::string_view text) {
  int dots = 0;
  int brackets = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char letter = text[at];
    if (letter == '"' || letter == '\'') at = end_of_string(text, at);
    if (letter == '#') at = std::min(text.find('\n', at), text.size()) - 1;
    if (letter == '.') ++dots;
    if (letter == '=' || letter == ',' || letter == '\n') dots = 0;
    if (letter == '[' || letter == '{') ++brackets;
    if (letter == ']' || letter == '}') --brackets;
    if (dots < most_toml_depth && brackets <= most_toml_depth) continue;

    const auto line = 1 + std::ranges::count(text.substr(0, at), '\n');
    if (brackets > most_toml_depth) {
      throw InputError(
          "{}:{}: arrays and tables are nested more than {} deep; no setting needs that", file,
          line, most_toml_depth);
    }
    throw InputError(
        "{}:{}: a key has more than {} parts, which is too deep; no setting needs that", file, line,
        most_toml_depth);
  }
}

}  // namespace lockstep
