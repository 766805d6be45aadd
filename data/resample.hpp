// Joins candles into those of a longer timeframe.
#pragma once

#include <functional>
#include <span>
#include <vector>

#include "data/files/candle_run.hpp"
#include "strategy/candle.hpp"

namespace lockstep {

/// Joins neighbouring candles for whose open times `open_of` gives the same result.
std::vector<Candle> join_candles(std::span<const Candle> candles,
                                 const std::function<Millis(Millis)>& open_of);

/// Chooses the clock by whose days `coarse` candles are cut. It is the session of the rules if
/// there is one, and otherwise UTC, unless that would split the run's candles or its trading days.
FileClock choose_days(const CandleRun& run, Millis coarse, Reading& reading);

/// Makes candles of `coarse`, a multiple of `fine`. The first and the last are dropped if the data
/// begins or ends inside them.
std::vector<Candle> resample(std::span<const Candle> candles, Millis fine, Millis coarse,
                             Reading& reading, const FileClock& days = {});

}  // namespace lockstep
