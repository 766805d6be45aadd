// A strategy that takes over a pair is first shown the past, with the positions as they were.
#pragma once

#include <span>
#include <vector>

#include "backtest/settings.hpp"
#include "kernels/model/market.hpp"
#include "kernels/run.hpp"

namespace lockstep {

/// What the strategy is told at the close of that pair's candle.
Context context_at(const Market& market, const StrategyModule& strategy, std::size_t row,
                   std::size_t pair);

/// What StrategyStates::save() gives for one pair.
using SavedState = std::vector<std::byte>;

std::vector<SavedState> split_states(const StrategyChoice& strategy, Millis timeframe,
                                     std::size_t pairs, std::span<const std::byte> saved);
std::vector<std::byte> join_states(const StrategyChoice& strategy, Millis timeframe,
                                   std::span<const SavedState> states);

/// A strategy that is about to take over.
struct Successor {
  StrategyChoice strategy;
  AccountSettings terms;
  Millis start = 0;           ///< The open of the first candle that it trades.
  Millis warmup = 0;          ///< How much it must have seen before any signal.
  bool is_promotion = false;  ///< It is another strategy than before, or has other parameters.

  /// The first candle that it is shown. A strategy may remember what it saw at the signal of its
  /// position, so it is warmed up before that.
  Millis first_candle(const PositionHistory& history) const;

  /// Returns its state after `past`, which has one pair's candles up to `start`. The plan of the
  /// position that is `held` now keeps its stop for as long as the successor's is further away.
  SavedState take_over(const Market& past, const PositionHistory& history,
                       const PositionState<double>& held, Plan& plan) const;
};

}  // namespace lockstep
