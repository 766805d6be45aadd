// The list of the strategies that are built into the program.
#pragma once

#include "strategy/bundled/band_reversion.hpp"
#include "strategy/bundled/channel_trend.hpp"
#include "strategy/bundled/ema_cross.hpp"
#include "strategy/bundled/ema_roi.hpp"
#include "strategy/bundled/gold_breakout.hpp"
#include "strategy/bundled/trend_pyramid.hpp"

namespace lockstep {

template <template <class> class... Strategies>
struct StrategyList {};

/// Adding a strategy here builds it for every back end and makes it known by its name.
using BundledStrategies =
    StrategyList<EmaCross, EmaRoi, BandReversion, ChannelTrend, GoldBreakout, TrendPyramid>;

}  // namespace lockstep
