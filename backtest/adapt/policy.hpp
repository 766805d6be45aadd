// How a running strategy is adapted. The daemon and `walkforward --policy` both follow it.
#pragma once

#include <array>
#include <string>
#include <vector>

#include "backtest/search/study/study_plan.hpp"

namespace lockstep {

LOCKSTEP_NAMED_ENUM(AdaptMode, off, propose, automatic);

/// Each pair's own trailing backtest decides its weight.
struct Feedback {
  Millis window = 0;  ///< 0 is off.
  double drop_below = -0.1;
  double losing_weight = 0.5;

  double weight_for(double trailing_return) const {
    if (trailing_return < drop_below) return 0;
    return trailing_return < 0 ? losing_weight : 1;
  }
};

/// Explained, key by key, in examples/paper.toml.
struct Policy {
  AdaptMode mode = AdaptMode::propose;
  Millis every = millis_per_week;
  Millis train = 30 * millis_per_day;
  Millis probation = millis_per_week;
  Millis lag = millis_per_hour;
  std::size_t trials = 1024;
  std::vector<std::string> space;  ///< Empty for half to twice each configured value.
  std::string search = "sobol:sharpe";
  std::vector<std::string> constraints;
  double min_trades = 3;
  double margin = 0;
  std::uint64_t seed = 1;
  Feedback feedback;

  /// Whether its rounds alter the trades with nobody asked.
  bool acts_alone() const { return mode == AdaptMode::automatic || feedback.window > 0; }
  /// The latest moment for a round that is not after `now`.
  Millis round_at(Millis now) const { return now / every * every; }
  /// Whether a round at `time` has the candles to do so, when the oldest opened at `first`.
  bool can_search(Millis time, Millis first) const {
    return mode != AdaptMode::off && first <= time - probation - train;
  }
  bool can_weigh(Millis time, Millis first) const {
    return feedback.window > 0 && first <= time - feedback.window;
  }

  /// The ranges to search. None if there is no parameter that could move.
  std::vector<std::string> ranges(const StrategyChoice& configured) const;
  /// Throws an InputError that names the setting at fault.
  StudyPlan plan(const StrategyChoice& configured) const;
  /// It has every parameter at its highest, and so is taken to need the longest warm-up.
  StrategyChoice slowest_challenger(const StrategyChoice& configured) const;
  /// How far back from the present its latest round reads candles.
  Millis reach(const StrategyChoice& configured, Millis timeframe) const;
};

std::string describe_policy(const Policy& policy, const StrategyChoice& configured);

/// How far back, at the least, the candles go that warm a strategy up when it takes over.
Millis takeover_warmup(const StrategyChoice& strategy, Millis timeframe);

}  // namespace lockstep
