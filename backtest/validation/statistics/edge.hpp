// Whether returns are better than luck, and better than holding the market by more than luck.
#pragma once

#include <string>

#include "backtest/validation/statistics/best_by_luck.hpp"
#include "backtest/validation/verdict.hpp"

namespace lockstep {

/// The other searches of a strategy on the same candles. See SearchRecord.
struct EarlierSearches {
  bool is_recorded = false;  ///< False where the user keeps no record.
  std::string problem;       ///< Why the record could not be used, and the mend.
  std::size_t searches = 0;
  double trials = 0;
  double holdout_looks = 0;
  BestByLuck luck;
};

/// Its Sharpe ratios are annual.
struct Significance {
  double sharpe = undefined;
  double bar = undefined;            ///< What the best trial would reach by luck, on average.
  double bar_in_errors = undefined;  ///< The same in standard errors, for periods of any length.
  double needed = undefined;         ///< What it takes to pass.
  double days_needed = undefined;
  double confidence = undefined;  ///< That the best by luck stays below `sharpe`.
  double wanted = wanted_confidence;

  bool passes() const { return confidence >= wanted; }
};

struct Edge {
  Edge() = default;
  /// `returns` are daily, and were picked from trials that have the luck `own`. `least_bar` is in
  /// standard errors.
  Edge(const Market& market, const MarketDays& days, std::span<const double> returns,
       const BestByLuck& own, EarlierSearches others, double least_bar = 0);

  /// The checks `benchmark` and, where there is something to say, `earlier_searches`.
  void add_reasons(Verdict& verdict) const;

  Benchmark benchmark;
  Significance plain;
  Significance active;  ///< Its Sharpe ratio is the information ratio.
  EarlierSearches earlier;

 private:
  bool passes_alone_ = false;
};

}  // namespace lockstep
