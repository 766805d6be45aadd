#pragma once

#include "daemon/evaluation/attribution/trade_attribution.hpp"
#include "daemon/evaluation/guards.hpp"
#include "daemon/evaluation/replay/shadow_backtest.hpp"

namespace lockstep {

/// All that one evaluation hands to the next, so that none has to look at the whole history.
struct Checkpoint {
  std::int64_t evaluations = 0;
  std::int64_t last_live_trade = 0;  ///< The id of the last trade given to `attribution`.
  std::int64_t revised_candles = 0;
  /// These four make the sides of a TradeComparison. All but `followed` are saved as they stood
  /// `revisable_candles` ago, since later candles may still be corrected.
  ShadowBacktest backtest;
  /// Until a column's value has come late, this is empty and `revised` serves in its place.
  std::optional<ShadowBacktest> informed;
  ShadowBacktest revised;
  ShadowBacktest followed;
  DecisionCheck decisions;
  TradeAttribution attribution;
  Guards guards;

  std::vector<std::byte> save() const;
  /// Empty bytes give the checkpoint before the first evaluation.
  static Checkpoint load(std::span<const std::byte> bytes);
};

}  // namespace lockstep
