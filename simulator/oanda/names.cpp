#include "simulator/oanda/names.hpp"

#include <array>
#include <vector>

#include <fmt/core.h>

#include "base/error.hpp"
#include "base/text.hpp"
#include "base/time/time.hpp"

namespace lockstep::sim::oanda {
namespace {

struct Granularity {
  const char* name;
  Millis seconds;
};

// The venue has monthly candles too, which no timeframe can express.
constexpr std::array<Granularity, 20> granularities{
    {{"S5", 5},      {"S10", 10},    {"S15", 15},     {"S30", 30},    {"M1", 60},
     {"M2", 120},    {"M4", 240},    {"M5", 300},     {"M10", 600},   {"M15", 900},
     {"M30", 1800},  {"H1", 3600},   {"H2", 7200},    {"H3", 10'800}, {"H4", 14'400},
     {"H6", 21'600}, {"H8", 28'800}, {"H12", 43'200}, {"D", 86'400},  {"W", 604'800}}};

}  // namespace

std::string instrument_name(std::string_view pair) {
  const std::vector<std::string_view> assets = split(pair, '/');
  return upper_case(join(std::vector<std::string>(assets.begin(), assets.end()), "_"));
}

std::string granularity_name(Millis length) {
  std::vector<std::string> served;
  for (const auto& [name, seconds] : granularities) {
    if (seconds * millis_per_second == length) return name;
    served.push_back(format_duration(seconds * millis_per_second));
  }
  throw InputError("OANDA has no {} candles; choose from {}", format_duration(length),
                   join(served));
}

std::optional<Millis> parse_date_time(std::string_view text) {
  if (text.find_first_not_of("0123456789.") != std::string_view::npos) return parse_time(text);
  const std::vector<std::string_view> parts = split(text, '.');
  if (parts.empty() || parts.size() > 2 || parts.front().empty()) return std::nullopt;
  std::string decimals(parts.size() == 2 ? parts.back() : "");
  decimals.resize(3, '0');
  return parse_integer(std::string(parts.front()) + decimals);
}

std::string rfc3339(Millis time) {
  const Millis fraction = time % millis_per_second;
  return fmt::format("{}.{:03}000000Z", format_time(time - fraction).substr(0, 19), fraction);
}

}  // namespace lockstep::sim::oanda
