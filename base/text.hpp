// Reading numbers and names from text, and putting foreign text into messages.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace lockstep {

/// Both demand the whole text, and a finite value.
std::optional<double> parse_number(std::string_view text);
std::optional<std::int64_t> parse_integer(std::string_view text);

std::string_view trim(std::string_view text);
std::string lower_case(std::string_view text);
std::string upper_case(std::string_view text);
std::vector<std::string_view> split(std::string_view text, char separator);
std::string join(const std::vector<std::string>& parts, std::string_view separator = ", ");

/// "1 row" or "2 rows".
std::string counted(std::size_t count, std::string_view noun);

/// In quotes, cut short and with other than printable ASCII escaped, so that it is safe in a log.
std::string excerpt(std::string_view text);

std::string escape_html(std::string_view text);

/// The mend for an unknown name: the nearest of `known` if one is near, and otherwise all of them.
std::string suggest(std::string_view unknown, const std::vector<std::string>& known);

template <class Map>
std::vector<std::string> keys_of(const Map& map) {
  std::vector<std::string> keys;
  keys.reserve(map.size());
  for (const auto& [key, value] : map) keys.emplace_back(key);
  return keys;
}

}  // namespace lockstep
