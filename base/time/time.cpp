#include "base/time/time.hpp"

#include <algorithm>
#include <array>
#include <chrono>

#include <date/date.h>
#include <fmt/core.h>

#include "base/error.hpp"
#include "base/text.hpp"
#include "base/time/written_time.hpp"

namespace lockstep {
namespace {

using TimePoint = date::sys_time<std::chrono::milliseconds>;

constexpr std::array<std::pair<char, Millis>, 5> units{{{'w', millis_per_week},
                                                        {'d', millis_per_day},
                                                        {'h', millis_per_hour},
                                                        {'m', millis_per_minute},
                                                        {'s', millis_per_second}}};

}  // namespace

Millis wall_time() {
  const auto now = std::chrono::system_clock::now();
  return date::floor<std::chrono::milliseconds>(now).time_since_epoch().count();
}

std::string format_time(Millis time) {
  const TimePoint point{std::chrono::milliseconds(time)};
  if (time % millis_per_second != 0) return date::format("%FT%TZ", point);
  return date::format("%FT%TZ", date::floor<std::chrono::seconds>(point));
}

std::optional<Millis> parse_time(std::string_view text) {
  const auto time = scan_time(text);
  // 24-01-02 may as well begin with its year.
  const bool is_clear =
      time && !time->is_doubtful() && (time->date_mark != '-' || !time->may_have_year_first());
  if (!is_clear || time->value < 0 || time->value >= end_of_time) return std::nullopt;
  return time->value;
}

std::string format_duration(Millis length) {
  for (const auto& [letter, size] : units) {
    if (length > 0 && length % size == 0) return fmt::format("{}{}", length / size, letter);
  }
  return fmt::format("{}ms", length);
}

std::optional<Millis> parse_duration(std::string_view text) {
  constexpr std::int64_t largest_count = 100'000;
  if (text.empty()) return std::nullopt;
  const auto* unit = std::ranges::find(units, text.back(), &std::pair<char, Millis>::first);
  const auto count = parse_integer(text.substr(0, text.size() - 1));
  if (unit == units.end() || !count || *count <= 0 || *count > largest_count) return std::nullopt;
  return *count * unit->second;
}

Millis duration_of(std::string_view text) {
  if (const auto length = parse_duration(text)) return *length;
  throw InputError("{} is not a length of time; write it like 30s, 5m, 4h, 1d or 1w",
                   excerpt(text));
}

}  // namespace lockstep
