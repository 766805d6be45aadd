// One round of a policy. It depends on the candles before its time alone, so a daemon and a
// backtest come to the same result.
#pragma once

#include <functional>
#include <map>

#include "backtest/adapt/policy.hpp"
#include "backtest/pair_list.hpp"
#include "backtest/search/testbed.hpp"
#include "backtest/search/trial.hpp"

namespace lockstep {

/// What a round may change.
struct Regime {
  StrategyChoice strategy;
  PairListRules pair_list;
};

struct History {
  Millis first = 0;  ///< The open of the oldest candle.
  Millis timeframe = 0;
  /// The candles that open in [from, to), with their extras, and with no pair weighted.
  std::function<Market(Millis from, Millis to)> between;
};

struct Round {
  /// `setting` has the configured strategy, and needs no market. Throws Cancelled when stopped.
  Round(const Policy& policy, Testbed setting, StrategyChoice in_force, const History& history,
        Millis at);

  Json json() const;

  Millis time;
  StrategyChoice incumbent;
  std::size_t trials = 0;
  Leader challenger;
  Metrics incumbent_tested{};  ///< On probation.
  Metrics challenger_tested{};
  bool won = false;
  std::string reason;
  std::map<std::string, double> trailing_returns;
  PairWeights weights;

 private:
  void challenge(const Policy& policy, Testbed testbed, const History& history);
  void weigh_pairs(const Feedback& feedback, Testbed testbed, const History& history);
};

}  // namespace lockstep
