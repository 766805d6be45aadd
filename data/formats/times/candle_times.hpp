#pragma once

#include "data/files/candle_run.hpp"

namespace lockstep {

/// Makes each candle's time its open, once the run's timeframe is known. Closing times are moved
/// back, and candles of a day or more are moved to their dates, at midnight in UTC. It sets the
/// run's `clock` or its `dating`.
void settle_opens(CandleRun& run, Reading& reading);

}  // namespace lockstep
