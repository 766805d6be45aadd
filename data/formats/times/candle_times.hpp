#pragma once

#include "data/files/candle_run.hpp"

namespace lockstep {

/// Once a run's timeframe is known: moves times that are closes to the opens, and candles of a day
/// or more to their own dates, at midnight in UTC. Sets the run's clock or its dating.
void settle_opens(CandleRun& run, Reading& reading);

}  // namespace lockstep
