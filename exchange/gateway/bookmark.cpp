#include "exchange/gateway/bookmark.hpp"

#include <vector>

#include "base/text.hpp"

namespace lockstep::gateway {

Bookmark::Bookmark(std::string_view text) {
  for (const std::string_view entry : split(text, ',')) {
    const std::vector<std::string_view> parts = split(entry, '=');
    if (const auto value = parts.size() == 2 ? parse_integer(parts[1]) : std::nullopt)
      raise(std::string(parts[0]), *value);
  }
}

std::optional<std::int64_t> Bookmark::find(const std::string& key) const {
  const auto found = values_.find(key);
  return found == values_.end() ? std::nullopt : std::optional(found->second);
}

void Bookmark::raise(const std::string& key, std::int64_t value) {
  if (find(key) < value) values_[key] = value;
}

std::string Bookmark::text() const {
  std::vector<std::string> entries;
  entries.reserve(values_.size());
  for (const auto& [key, value] : values_) entries.push_back(key + "=" + std::to_string(value));
  return join(entries, ",");
}

}  // namespace lockstep::gateway
