#pragma once

#include <functional>
#include <span>
#include <vector>

#include "data/files/candle_run.hpp"
#include "strategy/candle.hpp"

namespace lockstep {

/// Makes one candle of each run to whose opens `open_of` gives the same time.
std::vector<Candle> join_candles(std::span<const Candle> candles,
                                 const std::function<Millis(Millis)>& open_of);

/// The clock whose days `coarse` candles are to follow: the rules' session, or else UTC unless that
/// would cut the run's candles or its trading days in two.
FileClock choose_days(const CandleRun& run, Millis coarse, Reading& reading);

/// Makes candles of `coarse`, a multiple of `fine`. The first and the last are dropped if the data
/// begins or ends inside them.
std::vector<Candle> resample(std::span<const Candle> candles, Millis fine, Millis coarse,
                             Reading& reading, const FileClock& days = {});

}  // namespace lockstep
