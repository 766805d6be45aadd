// Parses times as files and people write them, before a zone or an order of day and month is
// chosen.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

#include "strategy/candle.hpp"

namespace lockstep {

/// Marks an order of day, month and year in which the numbers make no valid date.
inline constexpr std::int32_t no_such_date = INT32_MIN;

struct WrittenTime {
  /// In UTC if there is a zone. An unclear date is read in the first order that is valid.
  Millis value = 0;
  bool has_zone = true;  ///< A count since 1970 also counts as having a zone.
  bool has_clock = true;
  std::int16_t offset_minutes = 0;  ///< How far its zone is ahead of UTC.
  /// The separator of a date whose order is not fixed by its form, such as 01/02/24, and otherwise
  /// 0.
  char date_mark = 0;
  /// The days to add to `value` if the day, the month or the year comes first, in that order.
  std::array<std::int32_t, 3> days_later{};

  /// Whether its day and month could be swapped.
  bool is_doubtful() const {
    return days_later[0] != no_such_date && days_later[1] != no_such_date &&
           days_later[0] != days_later[1];
  }
  bool may_have_year_first() const { return date_mark != 0 && days_later[2] != no_such_date; }
};

/// Reads a time in any of the forms that docs/data.md lists.
std::optional<WrittenTime> scan_time(std::string_view text);

/// Reads seconds, milliseconds, microseconds or nanoseconds since 1970, told apart by their size.
std::optional<Millis> from_epoch_count(double count);

/// Reads a spreadsheet's count of days, such as 45322.5, for dates from 1927 on.
std::optional<WrittenTime> scan_date_serial(std::string_view text);

/// Reads an offset such as "+02:00", "-0500" or "+2".
std::optional<Millis> parse_utc_offset(std::string_view text);

}  // namespace lockstep
