#pragma once

#include "strategy/lanes.hpp"

namespace lockstep {

/// The output of Sar and Supertrend: a level that trails below the price while `rising`, and above
/// it otherwise. `rising` is false while the level is undefined.
template <class Real>
struct Trend {
  Real level;
  Mask<Real> rising;
};

}  // namespace lockstep
