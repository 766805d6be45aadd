#pragma once

#include "base/names.hpp"

namespace lockstep {

/// How paper orders fill: at the live bid and ask, or by the backtest's rules after a candle
/// closes.
LOCKSTEP_NAMED_ENUM(PaperFills, quotes, candle);

}  // namespace lockstep
