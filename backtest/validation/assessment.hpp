// Is a study's winner luck? The method is in docs/overfitting.md.
#pragma once

#include <optional>

#include "backtest/run/context.hpp"
#include "backtest/validation/overfitting.hpp"
#include "backtest/validation/statistics/edge.hpp"
#include "backtest/validation/survey.hpp"
#include "backtest/validation/verdict.hpp"

namespace lockstep {

struct Neighbours {
  std::size_t sets = 0;
  double median_sharpe = undefined;
  double worst_sharpe = undefined;
  double profitable = undefined;  ///< Their share.
};

/// A search's winner on the hold-out.
struct Unseen {
  Metrics metrics{};
  double percentile = undefined;  ///< The share of the sample whose Sharpe ratio it beats there.
};

struct Assessment {
  /// `survey` must have a leader. `holdout` may have no rows.
  Assessment(const BacktestContext& context, const StudyPlan& plan, const Survey& survey,
             const RowRange& searched, const RowRange& holdout,
             const EarlierSearches& earlier = {});

  std::size_t sample_size = 0;
  double trials = 0;  ///< Those of earlier searches too.
  double independent = 0;
  double correlation = 0;  ///< The mean, in the sample.
  BestByLuck own_luck;     ///< Of this study alone.
  Edge edge;
  std::optional<Overfitting> overfitting;
  Neighbours neighbours;
  std::optional<Metrics> held_out;
  double holdout_confidence = undefined;  ///< That its true Sharpe ratio there is above 0.
  std::vector<std::optional<Unseen>> searches;
  /// Annual Sharpe ratios of some of the sample: on the searched period and the hold-out, or
  /// without one on its first and second halves.
  std::vector<double> sharpes_in;
  std::vector<double> sharpes_out;
  Verdict verdict;

 private:
  /// The sample stands for `traded` trials.
  void weigh_sample(const BacktestContext& context, std::span<const Trial> sample,
                    const MarketDays& days, double traded);
  void try_holdout(const BacktestContext& context, std::span<const Trial> sample,
                   const Survey& survey, const RowRange& holdout);
  void judge(const Trial& winner);
  void judge_holdout(const Metrics& metrics);

  double days_ = 0;
};

}  // namespace lockstep
