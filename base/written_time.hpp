// Times as files and people write them, before a zone or an order of day and month is chosen.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "strategy/candle.hpp"

namespace lockstep {

/// What the date itself shows. It is `plain` where no order could change it.
enum class DateShape : std::uint8_t { plain, day_first, month_first, either };

struct WrittenTime {
  Millis value = 0;      ///< In UTC if it has a zone. For `either`, with the day first.
  bool has_zone = true;  ///< A count since 1970 has.
  bool has_clock = true;
  DateShape shape = DateShape::plain;
  bool is_dotted = false;
  std::int16_t days_to_month_first = 0;  ///< For `either`: how much later the other reading is.
};

/// The spellings are listed in docs/data.md.
std::optional<WrittenTime> scan_time(std::string_view text);

/// Seconds, milliseconds, microseconds or nanoseconds since 1970, told apart by their size.
std::optional<Millis> from_epoch_count(double count);

/// "+02:00", "-0500" or "+2".
std::optional<Millis> parse_utc_offset(std::string_view text);

}  // namespace lockstep
