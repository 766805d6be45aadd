// Times as files and people write them, before a zone or an order of day and month is chosen.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

#include "strategy/candle.hpp"

namespace lockstep {

/// Stands for an order in which the numbers are no date.
inline constexpr std::int32_t no_such_date = INT32_MIN;

struct WrittenTime {
  Millis value = 0;      ///< In UTC if it has a zone, and in the first order that gives a date.
  bool has_zone = true;  ///< A count since 1970 has.
  bool has_clock = true;
  std::int16_t offset_minutes = 0;  ///< How far its zone is ahead of UTC.
  /// What stands between the numbers of a date whose order is open, such as 01/02/24. Else 0.
  char date_mark = 0;
  /// With the day, the month or the year first: how many days after `value` it is then.
  std::array<std::int32_t, 3> days_later{};

  /// Whether its day and month could be swapped.
  bool is_doubtful() const {
    return days_later[0] != no_such_date && days_later[1] != no_such_date &&
           days_later[0] != days_later[1];
  }
  bool may_have_year_first() const { return date_mark != 0 && days_later[2] != no_such_date; }
};

/// The spellings are listed in docs/data.md.
std::optional<WrittenTime> scan_time(std::string_view text);

/// Seconds, milliseconds, microseconds or nanoseconds since 1970, told apart by their size.
std::optional<Millis> from_epoch_count(double count);

/// A spreadsheet's count of days, such as 45322.5, from 1927 on.
std::optional<WrittenTime> scan_date_serial(std::string_view text);

/// "+02:00", "-0500" or "+2".
std::optional<Millis> parse_utc_offset(std::string_view text);

}  // namespace lockstep
