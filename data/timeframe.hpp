#pragma once

#include <optional>
#include <span>

#include "data/formats/reading.hpp"
#include "strategy/candle.hpp"

namespace lockstep {

/// The timeframe of calendar months. A shorter month closes at the next candle's open.
inline constexpr Millis month_timeframe = 31 * millis_per_day;

/// Infers the timeframe of two or more candles. It is the usual step between them, or the shortest
/// step if shorter ones are common, as in a thin market. `named` is the timeframe in the file's
/// name.
Millis timeframe_of(std::span<const Candle> candles, std::optional<Millis> named, Reading& reading);

}  // namespace lockstep
