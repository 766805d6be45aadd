#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "strategy/candle.hpp"

namespace lockstep {

/// The start of the year 10000. Every time that comes from outside is checked to lie before it.
inline constexpr Millis end_of_time = 253'402'300'800'000;

Millis wall_time();

/// ISO 8601 in UTC, with milliseconds only where there are some.
std::string format_time(Millis time);

/// What scan_time() reads, in UTC unless it names a zone. Its day and month must be beyond doubt.
std::optional<Millis> parse_time(std::string_view text);

/// The open of the candle that holds `time`.
inline Millis candle_open(Millis time, Millis timeframe) { return start_of(time, timeframe); }

/// Lengths of time are written as timeframes are: 30s, 5m, 4h, 1d, 1w.
std::string format_duration(Millis length);
std::optional<Millis> parse_duration(std::string_view text);
/// Throws an InputError for what parse_duration() refuses.
Millis duration_of(std::string_view text);

}  // namespace lockstep
