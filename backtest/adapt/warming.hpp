// Warms up a strategy that takes over a pair, by replaying past candles with the positions that
// were held at the time.
#pragma once

#include <span>
#include <vector>

#include "backtest/settings.hpp"
#include "kernels/model/market.hpp"
#include "kernels/run.hpp"

namespace lockstep {

/// Returns what the strategy sees at the close of `pair`'s candle in `row`.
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
  Millis warmup = 0;          ///< How much history it must have seen before any signal.
  bool is_promotion = false;  ///< Whether the strategy or its parameters differ from before.

  /// The time of the first candle to replay. A strategy may remember what it saw when it signalled
  /// its open position, so the warm-up must come before that signal.
  Millis first_candle(const PositionHistory& history) const;

  /// Replays `past`, which has one pair's candles up to `start`, and returns the strategy's state.
  /// Updates `plan`: the position that is `held` now keeps its stop while the successor's is
  /// looser.
  SavedState take_over(const Market& past, const PositionHistory& history,
                       const PositionState<double>& held, Plan& plan) const;
};

}  // namespace lockstep
