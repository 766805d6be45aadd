#pragma once

#include <span>
#include <vector>

#include "exchange/data/reading.hpp"
#include "strategy/candle.hpp"

namespace lockstep {

/// Makes candles of `coarse`, a multiple of `fine`, on the grid of UTC. The first and the last are
/// dropped if the data begins or ends inside them.
std::vector<Candle> resample(std::span<const Candle> candles, Millis fine, Millis coarse,
                             Reading& reading);

}  // namespace lockstep
