// One round of adaptation: it searches for a challenger, tests that against the incumbent, and
// weighs the pairs. Only candles before its time count, so a daemon and a backtest agree.
#pragma once

#include <map>

#include "backtest/adapt/policy.hpp"
#include "backtest/adapt/warm_up_search.hpp"
#include "backtest/market/pair_list.hpp"
#include "backtest/run/context.hpp"
#include "backtest/search/trial.hpp"

namespace lockstep {

/// The settings that a round may change.
struct Regime {
  StrategyChoice strategy;
  PairListRules pair_list;
};

struct Round {
  /// Runs the round. `setting` holds the configured strategy, and needs no market. Throws Cancelled
  /// when stopped.
  Round(const Policy& policy, BacktestContext setting, StrategyChoice in_force,
        const History& history, Millis at);

  Json json() const;

  Millis time;
  AccountSettings terms;
  StrategyChoice incumbent;
  std::size_t trials = 0;
  Leader challenger;
  Metrics incumbent_tested{};  ///< The results of both sides over the probation period.
  Metrics challenger_tested{};
  bool won = false;
  std::string reason;
  std::map<std::string, double> trailing_returns;
  PairWeights weights;

 private:
  Millis warm_from(const StrategyChoice& strategy, const History& history, Millis start) const;
  void challenge(const Policy& policy, BacktestContext context, const History& history);
  void weigh_pairs(const Feedback& feedback, BacktestContext context, const History& history);
};

}  // namespace lockstep
