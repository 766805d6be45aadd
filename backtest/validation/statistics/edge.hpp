// Tests whether returns beat luck, and whether they beat holding the market by more than luck.
#pragma once

#include <string>

#include "backtest/validation/statistics/best_by_luck.hpp"
#include "backtest/validation/verdict.hpp"

namespace lockstep {

/// The other searches of a strategy on the same candles. See SearchRecord.
struct EarlierSearches {
  bool is_recorded = false;  ///< False where the user keeps no record.
  std::string problem;       ///< Why the record could not be used, and how to fix that.
  std::size_t searches = 0;
  double trials = 0;
  double holdout_looks = 0;
  BestByLuck luck;
};

/// How a Sharpe ratio compares with what luck would give. All Sharpe ratios here are annual.
struct Significance {
  double sharpe = undefined;
  double bar = undefined;  ///< What the best trial would reach by luck, on average.
  /// `bar` in standard errors, which compares across periods of any length.
  double bar_in_errors = undefined;
  double needed = undefined;  ///< The Sharpe ratio that it takes to pass.
  double days_needed = undefined;
  double confidence = undefined;  ///< The probability that the best by luck stays below `sharpe`.
  double wanted = wanted_confidence;

  bool passes() const { return confidence >= wanted; }
};

struct Edge {
  Edge() = default;
  /// `returns` are the winner's daily returns, and `own` is the best by luck in the search that
  /// picked it. `least_bar` is a floor for Significance::bar_in_errors.
  Edge(const Market& market, const MarketDays& days, std::span<const double> returns,
       const BestByLuck& own, EarlierSearches others, double least_bar = 0);

  /// Adds the check `benchmark`, and `earlier_searches` if there were any or the record failed.
  void add_reasons(Verdict& verdict) const;

  Benchmark benchmark;
  Significance plain;
  /// Tests the returns beyond the benchmark's, so its `sharpe` is the information ratio.
  Significance active;
  EarlierSearches earlier;

 private:
  bool passes_alone_ = false;
};

}  // namespace lockstep
