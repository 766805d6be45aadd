// What the best trial of a search would score if none had an edge: White's reality check (2000),
// by a multiplier bootstrap. The method is in docs/overfitting.md.
#pragma once

#include <array>

#include "backtest/validation/statistics/benchmark.hpp"

namespace lockstep {

/// The best score, in standard errors, in each of many draws of luck. A draw's random numbers
/// depend only on the date. So the best of two searches is the greater of each draw, and what they
/// have in common counts once.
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
  BestScores plain;   ///< Of the trials' returns.
  BestScores active;  ///< Of what they add to holding the market with the same exposure.

  void include(const BestByLuck& other);
};

class LuckMeter {
 public:
  explicit LuckMeter(const MarketDays& days);

  /// A trial's daily returns. Trials must come in an order that means nothing.
  void add(std::span<const double> returns);
  void add(const DailyReturns& daily);

  /// The best by luck in a search of so many `trials`. The ones added here are a sample of them.
  BestByLuck best_of(double trials) const;

 private:
  /// The trials are dealt to so many parts, to see how the best grows with their number.
  static constexpr std::size_t parts = 4;
  using Parts = std::array<BestScores, parts>;

  void add_to(BestScores& best, std::span<const double> returns) const;
  BestScores extended(const Parts& best, double trials) const;

  ExposureFit fit_;
  std::vector<std::size_t> blocks_;  ///< [day]
  std::vector<float> multipliers_;   ///< [block][half of the draws]; the rest are their negatives.
  std::size_t added_ = 0;
  Parts plain_;
  Parts active_;
};

}  // namespace lockstep
