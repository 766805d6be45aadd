#pragma once

#include "strategy/candle.hpp"

namespace lockstep::sim {

/// How far a replay has got, and how fast it runs.
struct ReplayTime {
  Millis now = 0;
  double speed = 0;  ///< Market time per wall time. At 0 the replay waits for acknowledgements.
};

}  // namespace lockstep::sim
