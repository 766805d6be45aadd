#include "base/time.hpp"

#include <algorithm>
#include <array>
#include <chrono>
#include <cmath>
#include <sstream>

#include <date/date.h>
#include <fmt/core.h>

#include "base/error.hpp"
#include "base/text.hpp"

namespace lockstep {
namespace {

using TimePoint = date::sys_time<std::chrono::milliseconds>;

constexpr std::array<std::pair<char, Millis>, 5> units{{{'w', millis_per_week},
                                                        {'d', millis_per_day},
                                                        {'h', millis_per_hour},
                                                        {'m', millis_per_minute},
                                                        {'s', millis_per_second}}};

std::optional<Millis> from_epoch_count(std::int64_t count) {
  // Under 1e8 seconds is before 1973: sooner a row number or a date than a time.
  if (count < 100'000'000) return std::nullopt;
  if (count < 100'000'000'000) return count * millis_per_second;
  while (count >= 100'000'000'000'000) count /= 1000;
  return count;
}

std::optional<Millis> from_calendar(std::string_view text) {
  constexpr std::size_t date_length = 10;
  if (text.size() < date_length || text[4] != text[7]) return std::nullopt;
  if (std::string_view("-/.").find(text[4]) == std::string_view::npos) return std::nullopt;
  for (const std::string_view utc : {"Z", "z", "UTC"}) {
    if (text.ends_with(utc)) text = trim(text.substr(0, text.size() - utc.size()));
  }
  std::string plain(text);
  if (plain.size() < date_length) return std::nullopt;
  plain[4] = plain[7] = '-';
  if (plain.size() > date_length && plain[date_length] == 'T') plain[date_length] = ' ';

  for (const char* format : {"%F %T", "%F %T %Ez", "%F", "%F %R", "%F %T %z", "%F %R %Ez"}) {
    std::istringstream stream(plain);
    date::sys_time<std::chrono::microseconds> time;
    date::from_stream(stream, format, time);
    if (!stream.fail() && stream.peek() == std::char_traits<char>::eof()) {
      return date::floor<std::chrono::milliseconds>(time).time_since_epoch().count();
    }
  }
  return std::nullopt;
}

std::optional<Millis> read_any_time(std::string_view text) {
  constexpr std::size_t compact_date_length = 8;
  if (const auto count = parse_integer(text)) {
    if (text.size() != compact_date_length) return from_epoch_count(*count);
    return from_calendar(
        fmt::format("{}-{}-{}", text.substr(0, 4), text.substr(4, 2), text.substr(6, 2)));
  }
  // A count that passed through a floating-point column. One with an exponent has lost digits.
  const std::size_t point = text.find('.');
  if (point != std::string_view::npos &&
      text.find_first_not_of('0', point + 1) == std::string_view::npos) {
    if (const auto count = parse_integer(text.substr(0, point))) return from_epoch_count(*count);
  }
  return from_calendar(text);
}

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
  const auto time = read_any_time(text);
  return time && *time >= 0 && *time < end_of_time ? time : std::nullopt;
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
