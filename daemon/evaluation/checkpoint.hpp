#pragma once

#include "daemon/evaluation/attribution/trade_attribution.hpp"
#include "daemon/evaluation/guards.hpp"
#include "daemon/evaluation/shadow_backtest.hpp"

namespace lockstep {

/// All that one evaluation hands to the next, so that none has to look at the whole history.
struct Checkpoint {
  std::int64_t evaluations = 0;
  std::int64_t last_live_trade = 0;  ///< The id of the last one that was filed.
  std::int64_t revised_candles = 0;
  /// The sides of a Case. All but the last stay behind, where no more revisions are looked for.
  ShadowBacktest backtest;
  std::optional<ShadowBacktest>
      informed;  ///< Until a column's value has come late, `revised` stands for it.
  ShadowBacktest revised;
  ShadowBacktest followed;
  DecisionCheck decisions;
  TradeAttribution attribution;
  Guards guards;

  std::vector<std::byte> save() const;
  /// No bytes give one that has not started.
  static Checkpoint load(std::span<const std::byte> bytes);
};

}  // namespace lockstep
