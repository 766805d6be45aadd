#pragma once

#include <span>
#include <string>
#include <vector>

#include "backtest/market/pair_list.hpp"
#include "backtest/market/trailing_sums.hpp"
#include "kernels/model/market.hpp"

namespace lockstep {

/// Works out each pair's PairEligibility (its place in the pair list, and its estimated spread)
/// from earlier candles alone. Backtests and the daemon both use it.
class Screen {
 public:
  Screen(const PairListRules& rules, const AccountSettings& terms, std::vector<std::string> pairs,
         Millis timeframe);

  /// False when every PairEligibility would be the default.
  bool is_needed() const { return !rules_.is_static() || terms_.estimate_spread; }
  /// How far back candles affect the result. Beyond that, only the time of a pair's first counts.
  Millis reach() const;
  /// How much history the screen needs before its choices are right.
  Millis warmup() const;

  void note_first_candle(std::size_t pair, Millis time);

  /// Returns each pair's eligibility for the row that will open at `time`.
  const std::vector<PairEligibility>& before(Millis time);

  /// Returns each pair's eligibility for `row`, and then takes in its candles. Call it with every
  /// row in turn, with placeholders where a pair has no candle.
  const std::vector<PairEligibility>& next(std::span<const Candle> row);

  /// Runs through the whole market, and returns [row][pair], or nothing unless is_needed().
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
  std::vector<PairEligibility> eligibility_;
};

}  // namespace lockstep
