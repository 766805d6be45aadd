// A strategy that takes over open positions is first shown the past.
#pragma once

#include <span>
#include <vector>

#include "backtest/settings.hpp"
#include "kernels/market.hpp"
#include "kernels/run.hpp"

namespace lockstep {

/// What the strategy is told at the close of that pair's candle.
Context context_at(const Market& market, const StrategyModule& strategy, std::size_t row,
                   std::size_t pair);

struct Warmed {
  std::vector<std::byte> states;
  /// [pair]. The side of the latest entry that it asked for, 0 if it has asked for an exit since,
  /// and undefined if for neither.
  std::vector<double> stances;
};

/// A strategy for each pair, having seen all of `market`. Each is shown its pair's position in
/// `held` from the entry on, so that a trail is not lost.
Warmed warm_up(const Market& market, const StrategyChoice& strategy, const Terms& terms,
               std::span<const Holdings<double>> held);

/// Promoted parameters may have given their exit before they took over, and never give it again.
/// So what they would not hold leaves at the next open, and what they would not enter is called
/// off.
void hand_over(Plan& plan, const Holdings<double>& held, double stance);

/// Has a backtest go on with that strategy. `market` has the candles that warm it up.
void take_over(Progress& progress, const Market& market, const StrategyChoice& strategy,
               const Terms& terms, bool is_promotion);

}  // namespace lockstep
