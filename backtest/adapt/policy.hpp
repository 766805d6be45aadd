// How a running strategy is adapted. The daemon and `walkforward --policy` both follow it.
#pragma once

#include <array>
#include <string>
#include <vector>

#include "backtest/search/study/study_plan.hpp"

namespace lockstep {

LOCKSTEP_NAMED_ENUM(AdaptMode, off, propose, automatic);

/// Weights each pair by the return of a backtest over its own recent candles.
struct Feedback {
  Millis window = 0;  ///< How far back that backtest goes. 0 turns feedback off.
  double drop_below = -0.1;
  double losing_weight = 0.5;

  double weight_for(double trailing_return) const {
    if (trailing_return < drop_below) return 0;
    return trailing_return < 0 ? losing_weight : 1;
  }
};

/// The settings of adaptation. examples/paper.toml explains them key by key.
struct Policy {
  AdaptMode mode = AdaptMode::propose;
  Millis every = millis_per_week;
  Millis train = 30 * millis_per_day;
  Millis probation = millis_per_week;
  Millis lag = millis_per_hour;
  std::size_t trials = 1024;
  /// If empty, each parameter ranges from half to twice its configured value.
  std::vector<std::string> space;
  std::string search = "sobol:sharpe";
  std::vector<std::string> constraints;
  double min_trades = 3;
  double margin = 0;
  std::uint64_t seed = 1;
  Feedback feedback;

  /// Whether the policy's rounds can change the trading without a user's approval.
  bool acts_alone() const { return mode == AdaptMode::automatic || feedback.window > 0; }
  /// The latest moment for a round that is not after `now`.
  Millis round_at(Millis now) const { return now / every * every; }
  /// Whether a round at `time` has enough history to search, or to weigh the pairs, when the oldest
  /// candle opened at `first`.
  bool can_search(Millis time, Millis first) const {
    return mode != AdaptMode::off && first <= time - probation - train;
  }
  bool can_weigh(Millis time, Millis first) const {
    return feedback.window > 0 && first <= time - feedback.window;
  }

  /// Returns the ranges to search, which are none if no parameter could move.
  std::vector<std::string> ranges(const StrategyChoice& configured) const;
  /// Returns the plan of a round's search. Throws an InputError that names the setting at fault.
  StudyPlan plan(const StrategyChoice& configured) const;
  /// Returns the strategy with every searched parameter at its highest, which is assumed to need
  /// the longest warm-up.
  StrategyChoice slowest_challenger(const StrategyChoice& configured) const;
  /// How far back from the present the latest round may read candles.
  Millis reach(const StrategyChoice& configured, Millis timeframe) const;
};

std::string describe_policy(const Policy& policy, const StrategyChoice& configured);

/// The shortest warm-up that a strategy gets when it takes over trading.
Millis takeover_warmup(const StrategyChoice& strategy, Millis timeframe);

/// Returns constraints that keep the whole-numbered parameters in their configured order, because
/// swapping two periods, such as those of a fast and a slow average, makes another strategy. There
/// are none for more than `most_ordered` such parameters, since few random sets keep many in order.
std::vector<std::string> keeping_order(const StrategyChoice& configured,
                                       std::ptrdiff_t most_ordered);

}  // namespace lockstep
