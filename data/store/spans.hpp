#pragma once

#include <span>
#include <vector>

#include "strategy/candle.hpp"

namespace lockstep {

/// A span of candles' open times, from `from` up to but not including `to`.
struct TimeSpan {
  Millis from = 0;
  Millis to = 0;

  bool operator==(const TimeSpan&) const = default;
};

/// Sorts the spans, and merges those that touch or overlap.
std::vector<TimeSpan> united(std::vector<TimeSpan> spans);

/// The parts of `wanted` that have no candle and lie in none of `settled`.
std::vector<TimeSpan> uncovered(const TimeSpan& wanted, std::span<const Candle> candles,
                                Millis timeframe, std::vector<TimeSpan> settled);

}  // namespace lockstep
