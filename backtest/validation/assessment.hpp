// Judges whether a study's winner is more than luck. The method is in docs/overfitting.md.
#pragma once

#include <optional>

#include "backtest/run/context.hpp"
#include "backtest/validation/overfitting.hpp"
#include "backtest/validation/statistics/edge.hpp"
#include "backtest/validation/survey.hpp"
#include "backtest/validation/verdict.hpp"

namespace lockstep {

/// How the parameter sets around the winner did.
struct Neighbours {
  std::size_t sets = 0;
  double median_sharpe = undefined;
  double worst_sharpe = undefined;
  double profitable = undefined;  ///< The share of the neighbours that made a profit.
};

/// How a search's winner did on the hold-out.
struct Unseen {
  Metrics metrics{};
  double percentile = undefined;  ///< The share of the sample that it beats there, by Sharpe ratio.
};

struct Assessment {
  /// `survey` must have a leader. `holdout` may have no rows.
  Assessment(const BacktestContext& context, const StudyPlan& plan, const Survey& survey,
             const RowRange& searched, const RowRange& holdout,
             const EarlierSearches& earlier = {});

  std::size_t sample_size = 0;
  double trials = 0;  ///< Includes the trials of earlier searches.
  double independent = 0;
  double correlation = 0;  ///< The mean correlation of the sampled trials' daily returns.
  BestByLuck own_luck;     ///< What luck would give in this study alone, without earlier searches.
  Edge edge;
  std::optional<Overfitting> overfitting;
  Neighbours neighbours;
  std::optional<Metrics> held_out;
  /// The probability that the winner's true Sharpe ratio on the hold-out is above 0.
  double holdout_confidence = undefined;
  std::vector<std::optional<Unseen>> searches;
  /// Annual Sharpe ratios of some sampled trials: on the searched period and on the hold-out or, if
  /// there is no hold-out, on the first and second halves of the searched period.
  std::vector<double> sharpes_in;
  std::vector<double> sharpes_out;
  Verdict verdict;

 private:
  /// Measures luck, correlation and overfitting on a sample that represents `traded` trials.
  void weigh_sample(const BacktestContext& context, std::span<const Trial> sample,
                    const MarketDays& days, double traded);
  void try_holdout(const BacktestContext& context, std::span<const Trial> sample,
                   const Survey& survey, const RowRange& holdout);
  void judge(const Trial& winner);
  void judge_holdout(const Metrics& metrics);

  double days_ = 0;
};

}  // namespace lockstep
