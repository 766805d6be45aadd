#pragma once

#include <optional>
#include <span>

#include "data/formats/reading.hpp"
#include "strategy/candle.hpp"

namespace lockstep {

/// Stands for calendar months. A shorter one closes at the next open.
inline constexpr Millis month_timeframe = 31 * millis_per_day;

/// Of at least two candles: the usual step, unless shorter ones are common, as in a thin market.
Millis timeframe_of(std::span<const Candle> candles, std::optional<Millis> named, Reading& reading);

}  // namespace lockstep
