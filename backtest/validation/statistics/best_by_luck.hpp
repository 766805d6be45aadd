// What the best trial of a search would score if none had an edge: White's reality check (2000),
// by a multiplier bootstrap. The method is in docs/overfitting.md.
#pragma once

#include <array>

#include "backtest/validation/statistics/benchmark.hpp"

namespace lockstep {

/// The best trial's score, in standard errors, in each of many bootstrap draws. A draw's random
/// numbers depend only on the date, so two searches combine by taking the greater score in each
/// draw, and what they have in common counts once.
struct BestScores {
  static constexpr std::size_t draws = 2048;
  static constexpr float none = -100;

  std::vector<float> values = std::vector(draws, none);

  void include(const BestScores& other);
  void raise_by(double errors);
  double mean() const;
  double percentile_at(double share) const;
  double share_below(double score) const;
};

struct BestByLuck {
  BestScores plain;   ///< Scored on the trials' own returns.
  BestScores active;  ///< Scored on what they add to holding the market with the same exposure.

  void include(const BestByLuck& other);
};

/// Estimates BestByLuck from the daily returns of a sample of trials.
class LuckMeter {
 public:
  explicit LuckMeter(const MarketDays& days);

  /// Adds a trial's daily returns. Trials must come in random order.
  void add(std::span<const double> returns);
  void add(const DailyReturns& daily);

  /// Returns the best by luck in a search of `trials` trials, of which the added ones are a sample.
  BestByLuck best_of(double trials) const;

 private:
  /// The trials are dealt into this many parts, to see how the best grows with their number.
  static constexpr std::size_t parts = 4;
  using Parts = std::array<BestScores, parts>;

  void add_to(BestScores& best, std::span<const double> returns) const;
  BestScores extended(const Parts& best, double trials) const;

  ExposureFit fit_;
  std::vector<std::size_t> blocks_;  ///< [day]: the block that the day is in.
  /// [block][draw], for half of the draws. The other half use their negatives.
  std::vector<float> multipliers_;
  std::size_t added_ = 0;
  Parts plain_;
  Parts active_;
};

}  // namespace lockstep
