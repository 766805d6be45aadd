// A Plan and the Controls with named fields, for the journal and for the checkpoint of the shadow.
// A field that an earlier format lacks takes its default.
#pragma once

#include "base/json.hpp"
#include "daemon/engine/control/controls.hpp"
#include "kernels/execution/plan.hpp"

namespace lockstep {

// NOLINTBEGIN(misc-const-correctness): the macros declare those variables.
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Levels, stop, target)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Bracket, fraction, distance, price, profit, has_profit)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Entry, side, adds, placed, tag, signal_time, signal_volume,
                                   limit, size, risk, candles_left, stop, target)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Plan, entry, exit, exit_tag, keep, levels,
                                                inherits_stop)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(HandSale, quantity, proceeds)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Controls, account, paused, by_drawdown, by_guard,
                                                blocked_pairs, hand_sales, doubted_coins,
                                                other_daemon, peak_equity, day_equity, day,
                                                day_halted)
// NOLINTEND(misc-const-correctness)

}  // namespace lockstep
