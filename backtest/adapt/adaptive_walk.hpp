#pragma once

#include <optional>

#include "backtest/adapt/round.hpp"

namespace lockstep {

/// Backtests a policy of adaptation in one unbroken run, as the daemon would follow it with every
/// proposal approved. Positions that are open at the end stay open.
class AdaptiveWalk {
 public:
  /// `progress` is called with the fraction of the run that is done.
  AdaptiveWalk(const BacktestContext& context, const PairListRules& pair_list, const Policy& policy,
               const RowRange& rows, const std::function<void(double)>& progress = {});

  std::vector<Round> rounds;
  std::vector<Millis> promotions;  ///< When each challenger took over.
  std::vector<Trade> trades;
  std::vector<double> equity;  ///< [row]

 private:
  void reach(Millis now, std::size_t next_row);
  void take_over_if_due(Millis now, std::size_t next_row);
  void take_over(Millis start, Millis warmup, bool is_promotion);
  void trade_until(std::size_t row);

  BacktestContext context_;
  Policy policy_;
  Market market_;  ///< A copy of the market, with the pair eligibility that the regime gives.
  History history_;
  Regime regime_;
  Progress progress_;
  std::size_t traded_;
  Millis latest_round_;
  bool has_pending_round_ = false;
};

}  // namespace lockstep
