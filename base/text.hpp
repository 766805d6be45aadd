// Helpers that read numbers and names from text, and quote outside text in messages.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace lockstep {

/// Each returns nothing unless the whole text is one finite number.
std::optional<double> parse_number(std::string_view text);
std::optional<std::int64_t> parse_integer(std::string_view text);

std::string_view trim(std::string_view text);
std::string lower_case(std::string_view text);
std::string upper_case(std::string_view text);
std::vector<std::string_view> split(std::string_view text, char separator);
std::string join(const std::vector<std::string>& parts, std::string_view separator = ", ");

/// Returns, for example, "1 row" or "2 rows".
std::string counted(std::size_t count, std::string_view noun);

/// Quotes outside text so that it is safe in a log: cut short, and with all but printable ASCII
/// escaped.
std::string excerpt(std::string_view text);

std::string escape_html(std::string_view text);

/// Advice for an unknown name: the nearest of `known` if one is near, and otherwise a list of all.
std::string suggest(std::string_view unknown, const std::vector<std::string>& known);

template <class Map>
std::vector<std::string> keys_of(const Map& map) {
  std::vector<std::string> keys;
  keys.reserve(map.size());
  for (const auto& [key, value] : map) keys.emplace_back(key);
  return keys;
}

}  // namespace lockstep
