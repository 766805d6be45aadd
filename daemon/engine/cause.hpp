#pragma once

#include <array>
#include <cstdint>

#include "base/names.hpp"

namespace lockstep {

/// Why a live trade differs from the backtest's, in the order in which the facts are changed.
LOCKSTEP_NAMED_ENUM(Cause, late_promotion, late_column, revised_candle, knock_on, entry_slippage,
                    size_and_rounding, downtime, stale_data, risk_block, rejection, operator_action,
                    margin_closeout, missed_fill, exit_slippage, fees, financing, conversion,
                    unexplained);

inline constexpr std::size_t cause_count = enum_names<Cause>.size();

/// The daemon could not follow a candle as it formed.
struct Lapse {
  Cause cause = Cause::downtime;
  bool is_late = false;  ///< Nor could it act on the close in time.
};

}  // namespace lockstep
