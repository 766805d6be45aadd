#include "data/formats/rows/file_layout.hpp"

#include <algorithm>
#include <vector>

#include "base/error.hpp"
#include "base/text.hpp"

namespace lockstep {

FileLayout::FileLayout(std::string_view text) : text_(text) {
  const std::vector<std::string> parts{"date", "time",  "open",   "high",
                                       "low",  "close", "volume", "adj_close"};
  const auto entries = split(text, ',');
  for (std::size_t place = 0; place < entries.size(); ++place) {
    const std::size_t equals = entries[place].find('=');
    const bool is_by_order = equals == std::string_view::npos;
    const std::string part = lower_case(trim(entries[place].substr(0, equals)));
    if (is_by_order && (part.empty() || part == "-")) continue;
    if (std::ranges::count(parts, part) == 0)
      throw InputError("{} is no part of a candle; {}", excerpt(part), suggest(part, parts));
    if (places_.contains(part) || names_.contains(part))
      throw InputError("{} is given twice; keep one", part);
    const std::string_view column = is_by_order ? "" : trim(entries[place].substr(equals + 1));
    const auto number = parse_integer(column);
    if (is_by_order) {
      places_[part] = place;
    } else if (number > 0) {
      places_[part] = static_cast<std::size_t>(*number - 1);
    } else if (number || column.empty()) {
      throw InputError("{} needs a column's name, or its number from 1 on", part);
    } else {
      names_[part] = column;
    }
  }
  if (places_.empty() && names_.empty())
    throw InputError("it names no column; write it like close=Price,volume=7");
}

std::optional<std::size_t> FileLayout::place_of(std::string_view part) const {
  const auto found = places_.find(part);
  return found == places_.end() ? std::nullopt : std::optional(found->second);
}

std::string_view FileLayout::name_of(std::string_view part) const {
  const auto found = names_.find(part);
  return found == names_.end() ? std::string_view() : found->second;
}

bool FileLayout::takes(std::size_t place) const {
  return std::ranges::any_of(places_, [&](const auto& part) { return part.second == place; });
}

std::size_t FileLayout::width() const {
  std::size_t width = 0;
  for (const auto& [part, place] : places_) width = std::max(width, place + 1);
  return width;
}

}  // namespace lockstep
