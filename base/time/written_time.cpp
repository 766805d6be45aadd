// This parser is written by hand, since trying formats on a stream takes microseconds for each row.
#include "base/time/written_time.hpp"

#include <algorithm>
#include <array>
#include <chrono>
#include <cmath>
#include <string>

#include "base/text.hpp"

namespace lockstep {
namespace {

constexpr bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }
constexpr bool is_letter(char letter) { return (letter | ' ') >= 'a' && (letter | ' ') <= 'z'; }

/// Takes pieces from the front of a text.
struct Scanner {
  std::string_view rest;

  bool is_at_word() const { return !rest.empty() && is_letter(rest.front()); }
  std::string_view take(std::size_t count) {
    const std::string_view taken = rest.substr(0, count);
    rest.remove_prefix(taken.size());
    return taken;
  }
  std::string_view digits(std::size_t most = 99) {
    const std::string_view front = rest.substr(0, most);
    return take(std::ranges::find_if_not(front, is_digit) - front.begin());
  }
  /// Takes the next character if it is one of `letters`. Returns it, or 0.
  char one_of(std::string_view letters) {
    if (rest.empty() || std::ranges::find(letters, rest.front()) == letters.end()) return 0;
    return take(1).front();
  }
  void skip(std::string_view letters) {
    while (one_of(letters) != 0) {
    }
  }
  /// Takes the next word if it is one of `names`, or three or more of its first letters.
  template <class Names>
  std::optional<int> word_of(const Names& names) {
    const std::size_t length = std::ranges::find_if_not(rest, is_letter) - rest.begin();
    if (length == 0) return std::nullopt;
    const std::string word = lower_case(rest.substr(0, length));
    const auto found = std::ranges::find_if(names, [&](std::string_view name) {
      return name == word || (length >= 3 && name.starts_with(word));
    });
    if (found == names.end()) return std::nullopt;
    take(length);
    return static_cast<int>(found - names.begin());
  }
};

/// The value of at most nine digits.
int value_of(std::string_view digits) {
  int value = 0;
  for (const char digit : digits) value = 10 * value + (digit - '0');
  return value;
}

int this_year() {
  static const std::chrono::year_month_day today(
      std::chrono::floor<std::chrono::days>(std::chrono::system_clock::now()));
  return static_cast<int>(today.year());
}

std::optional<WrittenTime> date_of(std::string_view year_digits, int month, int day) {
  if (year_digits.size() != 2 && year_digits.size() != 4) return std::nullopt;
  int year = value_of(year_digits);
  // No candle lies in the future.
  if (year_digits.size() == 2) year += 2000 + year <= this_year() ? 2000 : 1900;
  const auto date = std::chrono::year(year) / month / day;
  if (!date.ok()) return std::nullopt;
  return WrittenTime{
      .value = std::chrono::sys_days(date).time_since_epoch().count() * millis_per_day,
      .has_zone = false,
      .has_clock = false};
}

std::optional<int> scan_month_name(Scanner& text) {
  static constexpr std::array names{"january",   "february", "march",    "april",
                                    "may",       "june",     "july",     "august",
                                    "september", "october",  "november", "december"};
  const auto index = text.word_of(names);
  return index ? std::optional(*index + 1) : std::nullopt;
}

std::optional<WrittenTime> in_any_order(std::string_view first, int second, std::string_view last,
                                        char mark) {
  const std::array readings{
      date_of(last, second, value_of(first)), date_of(last, value_of(first), second),
      last.size() == 2 ? date_of(first, second, value_of(last)) : std::nullopt};
  const auto* found =
      std::ranges::find_if(readings, [](const auto& one) { return one.has_value(); });
  if (found == readings.end()) return std::nullopt;
  WrittenTime time = **found;
  time.date_mark = mark;
  std::ranges::transform(readings, time.days_later.begin(), [&](const auto& one) {
    return one ? static_cast<std::int32_t>((one->value - time.value) / millis_per_day)
               : no_such_date;
  });
  return time;
}

std::optional<WrittenTime> scan_date(Scanner& text) {
  static constexpr std::array weekdays{"monday", "tuesday",  "wednesday", "thursday",
                                       "friday", "saturday", "sunday"};
  constexpr std::string_view marks = "-/., ";
  const auto next_digits = [&](std::size_t most) {
    text.skip(marks);
    return text.digits(most);
  };
  if (text.is_at_word() && text.word_of(weekdays)) text.skip(marks);
  if (const auto month = text.is_at_word() ? scan_month_name(text) : std::nullopt) {
    const int day = value_of(next_digits(2));
    // Jan 2024 is not the 20th, and Jan 20 13:30 has no year.
    if (text.rest.empty() || is_digit(text.rest.front())) return std::nullopt;
    const std::string_view year = next_digits(4);
    return text.rest.starts_with(':') ? std::nullopt : date_of(year, *month, day);
  }
  const std::string_view first = text.digits(8);
  if (first.size() == 8) {
    return date_of(first.substr(0, 4), value_of(first.substr(4, 2)), value_of(first.substr(6)));
  }
  const char mark = text.one_of("-/. ");
  if (mark == 0 || (first.size() > 2 && first.size() != 4)) return std::nullopt;
  text.skip(" ");
  const auto named = text.is_at_word() ? scan_month_name(text) : std::nullopt;
  const int second = named ? *named : value_of(text.digits(2));
  if (!named && (mark == ' ' || !text.rest.starts_with(mark))) return std::nullopt;
  if (first.size() == 4) return date_of(first, second, value_of(next_digits(2)));
  if (named) return date_of(next_digits(4), second, value_of(first));
  return in_any_order(first, second, next_digits(4), mark);
}

std::optional<Millis> scan_clock(Scanner& text) {
  static constexpr std::array halves{"am", "pm"};
  const std::string_view lead = text.digits();
  if (lead.empty() || (lead.size() > 2 && lead.size() != 4 && lead.size() != 6))
    return std::nullopt;
  std::array<int, 3> parts{};
  std::size_t count = 0;
  for (; 2 * count < lead.size(); ++count) parts.at(count) = value_of(lead.substr(2 * count, 2));
  for (; count < parts.size() && text.one_of(":") != 0; ++count) {
    const std::string_view digits = text.digits();
    if (digits.size() != 2) return std::nullopt;
    parts.at(count) = value_of(digits);
  }
  Millis millis = 0;
  if (count == parts.size() && text.one_of(".,") != 0) {
    millis = value_of((std::string(text.digits().substr(0, 3)) + "000").substr(0, 3));
  }
  auto [hour, minute, second] = parts;
  Scanner ahead = text;
  // Newer systems put a narrow space before AM and PM.
  ahead.skip(" -\xC2\xA0\xE2\x80\xAF");
  if (const auto half = ahead.word_of(halves)) {
    if (hour < 1 || hour > 12) return std::nullopt;
    hour = hour % 12 + 12 * *half;
    text = ahead;
  }
  if (hour > 23 || minute > 59 || second > 59) return std::nullopt;
  return hour * millis_per_hour + minute * millis_per_minute + second * millis_per_second + millis;
}

std::optional<WrittenTime> scan_calendar(std::string_view written) {
  static constexpr std::array utc_names{"z", "utc", "gmt"};
  Scanner text{written};
  auto time = scan_date(text);
  if (!time) return std::nullopt;
  text.skip(" ,_\xC2\xA0");
  if (text.one_of("Tt") != 0 || (!text.rest.empty() && is_digit(text.rest.front()))) {
    const auto clock = scan_clock(text);
    if (!clock) return std::nullopt;
    time->value += *clock;
    time->has_clock = true;
  }
  text.skip(" ");
  time->has_zone = text.word_of(utc_names).has_value();
  if (text.rest.empty()) return time;
  // After a bare date, -05 is more likely an hour than an offset.
  const auto offset = time->has_clock ? parse_utc_offset(text.rest) : std::nullopt;
  if (!offset) return std::nullopt;
  time->value -= *offset;
  time->offset_minutes = static_cast<std::int16_t>(*offset / millis_per_minute);
  time->has_zone = true;
  return time;
}

}  // namespace

std::optional<Millis> from_epoch_count(double count) {
  // Under 1e8 seconds is before 1973, so such a value is more likely a row number or a date.
  const bool is_plausible = count >= 1e8 && count < 1e20;
  if (!is_plausible) return std::nullopt;
  if (count < 1e11) return std::llround(count * millis_per_second);
  while (count >= 1e14) count /= 1000;
  return std::llround(count);
}

std::optional<WrittenTime> scan_date_serial(std::string_view text) {
  constexpr Millis serial_of_1970 = 25'569;
  Scanner serial{text};
  const std::string_view days = serial.digits();
  const std::string_view decimals = serial.one_of(".,") != 0 ? serial.digits() : "";
  if (days.size() != 5 || days.starts_with('0') || !serial.rest.empty()) return std::nullopt;
  const double seconds = 86'400 * parse_number("0." + std::string(decimals) + '0').value_or(0);
  // The share of a day is rounded, so a whole minute is meant wherever it would be written so.
  const double rounding = 43'200 * std::pow(0.1, static_cast<double>(decimals.size()));
  const double whole_minutes = 60 * std::round(seconds / 60);
  const Millis of_day =
      std::llround(std::abs(seconds - whole_minutes) <= rounding ? whole_minutes : seconds);
  return WrittenTime{
      .value = (value_of(days) - serial_of_1970) * millis_per_day + of_day * millis_per_second,
      .has_zone = false,
      .has_clock = of_day != 0};
}

std::optional<Millis> parse_utc_offset(std::string_view text) {
  Scanner offset{text};
  const char sign = offset.one_of("+-");
  const std::string_view hours = offset.digits(2);
  const bool has_colon = offset.one_of(":") != 0;
  const std::string_view minutes = offset.digits(2);
  if (sign == 0 || hours.empty() || !offset.rest.empty() || value_of(hours) > 14 ||
      value_of(minutes) > 59 || (minutes.size() != 2 && (has_colon || !minutes.empty()))) {
    return std::nullopt;
  }
  const Millis length = value_of(hours) * millis_per_hour + value_of(minutes) * millis_per_minute;
  return sign == '-' ? -length : length;
}

std::optional<WrittenTime> scan_time(std::string_view text) {
  Scanner count{text};
  const std::size_t digits = count.digits().size();
  // A count that has been through a floating-point column may have decimals. One with an exponent
  // has lost digits, and is not accepted.
  if (count.one_of(".,") != 0) count.digits();
  // 14 digits are a date and a time, since as milliseconds they would be centuries ahead.
  if (digits <= 8 || digits == 14 || !count.rest.empty()) return scan_calendar(text);
  const auto number = parse_number(text.substr(0, text.find(',')));
  const auto time = from_epoch_count(number.value_or(0));
  return time ? std::optional(WrittenTime{*time}) : std::nullopt;
}

}  // namespace lockstep
