#pragma once

#include "base/system/sqlite.hpp"
#include "strategy/candle.hpp"

namespace lockstep {

/// Deletes about a thousand of the oldest candles that open before `horizon`, and what was kept
/// only to evaluate them. Call it inside a transaction. Returns whether more is left to do.
bool prune_slice(Database& journal, Millis horizon);

}  // namespace lockstep
