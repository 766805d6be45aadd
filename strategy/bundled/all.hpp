#pragma once

#include "strategy/bundled/ema_cross.hpp"

namespace lockstep {

template <template <class> class... Strategies>
struct StrategyList {};

/// Adding a strategy here builds it for every back end and makes it known by its name.
using BundledStrategies = StrategyList<EmaCross>;

}  // namespace lockstep
