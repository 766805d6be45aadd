#pragma once

#include <span>
#include <string>
#include <vector>

#include "backtest/market/pair_list.hpp"
#include "backtest/market/trailing_sums.hpp"
#include "kernels/model/market.hpp"

namespace lockstep {

/// Follows the candles, and gives each pair's PairEligibility from earlier ones alone: the pair
/// list and the estimated spread. The backtest and the daemon both ask it.
class Screen {
 public:
  Screen(const PairListRules& rules, const AccountSettings& terms, std::vector<std::string> pairs,
         Millis timeframe);

  /// False when every PairEligibility would be the default.
  bool is_needed() const { return !rules_.is_static() || terms_.estimate_spread; }
  /// The candles older than this change nothing, but for a pair's first.
  Millis reach() const;
  /// How much history it needs before it can choose as it should.
  Millis warmup() const;

  void note_first_candle(std::size_t pair, Millis time);

  /// The outlooks of a row that is still to come at `time`.
  const std::vector<PairEligibility>& before(Millis time);

  /// Call it with each row in turn. Placeholders stand where a pair has no candle.
  const std::vector<PairEligibility>& next(std::span<const Candle> row);

  /// [row][pair], or none when they are not needed.
  std::vector<PairEligibility> follow(const Market& market);

 private:
  void choose_pairs(Millis time);
  void sort_candidates(std::vector<int>& candidates, Millis time) const;
  void estimate_spreads(Millis time);
  void observe(std::size_t pair, const Candle& candle);

  PairListRules rules_;
  AccountSettings terms_;
  std::vector<std::string> pairs_;
  Millis timeframe_;
  std::vector<Millis> first_candles_;
  std::vector<Candle> latest_;
  TrailingSums volumes_;
  TrailingSums bounces_;
  Millis list_period_ = -1;
  Millis spread_day_ = -1;
  std::vector<PairEligibility> outlooks_;
};

}  // namespace lockstep
