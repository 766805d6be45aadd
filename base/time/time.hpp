// Reads and writes times and lengths of time.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "strategy/candle.hpp"

namespace lockstep {

/// The start of the year 10000. Every time that comes from outside is checked to lie before it.
inline constexpr Millis end_of_time = 253'402'300'800'000;

Millis wall_time();

/// Writes ISO 8601 in UTC, with milliseconds only if there are any.
std::string format_time(Millis time);

/// Reads any form that scan_time() knows, as UTC unless it names a zone. Returns nothing if the day
/// and the month could be swapped.
std::optional<Millis> parse_time(std::string_view text);

/// The open of the candle that holds `time`.
inline Millis candle_open(Millis time, Millis timeframe) { return start_of(time, timeframe); }

/// Lengths of time are written as timeframes are: 30s, 5m, 4h, 1d, 1w.
std::string format_duration(Millis length);
std::optional<Millis> parse_duration(std::string_view text);
/// Like parse_duration(), but it throws an InputError for text that is no length of time.
Millis duration_of(std::string_view text);

}  // namespace lockstep
