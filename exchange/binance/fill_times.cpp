#include "exchange/binance/fill_times.hpp"

#include <vector>

#include "base/text.hpp"

namespace lockstep::binance {

FillTimes::FillTimes(std::string_view bookmark) {
  for (const std::string_view entry : split(bookmark, ',')) {
    const std::vector<std::string_view> parts = split(entry, '=');
    if (const auto time = parts.size() == 2 ? parse_integer(parts[1]) : std::nullopt) {
      note(std::string(parts[0]), *time);
    }
  }
}

bool FillTimes::note(const std::string& symbol, Millis time) {
  if (latest(symbol) >= time) return false;
  times_[symbol] = time;
  return true;
}

std::optional<Millis> FillTimes::latest(const std::string& symbol) const {
  const auto found = times_.find(symbol);
  return found == times_.end() ? std::nullopt : std::optional(found->second);
}

std::string FillTimes::bookmark() const {
  std::vector<std::string> entries;
  entries.reserve(times_.size());
  for (const auto& [symbol, time] : times_) entries.push_back(symbol + "=" + std::to_string(time));
  return join(entries, ",");
}

}  // namespace lockstep::binance
