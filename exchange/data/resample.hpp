#pragma once

#include <functional>
#include <span>
#include <vector>

#include "exchange/data/reading.hpp"
#include "strategy/candle.hpp"

namespace lockstep {

/// Makes one candle of each run to whose opens `open_of` gives the same time.
std::vector<Candle> join_candles(std::span<const Candle> candles,
                                 const std::function<Millis(Millis)>& open_of);

/// Makes candles of `coarse`, a multiple of `fine`, on the grid of UTC. The first and the last are
/// dropped if the data begins or ends inside them.
std::vector<Candle> resample(std::span<const Candle> candles, Millis fine, Millis coarse,
                             Reading& reading);

}  // namespace lockstep
