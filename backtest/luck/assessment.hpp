// Is a study's winner luck? The method is in docs/overfitting.md.
#pragma once

#include <optional>

#include "backtest/luck/overfitting.hpp"
#include "backtest/luck/survey.hpp"
#include "backtest/luck/verdict.hpp"
#include "backtest/search/testbed.hpp"

namespace lockstep {

/// Its Sharpe ratios are annual.
struct Deflation {
  double trials = 0;
  double independent_trials = 0;
  double correlation = 0;
  double bar = undefined;            ///< What the best of them would reach by luck.
  double bar_in_errors = undefined;  ///< The same in standard errors, for periods of any length.
  double probability = undefined;
  double days_needed = undefined;
};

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
  Assessment(const Testbed& testbed, const StudyPlan& plan, const Survey& survey,
             const RowRange& searched, const RowRange& holdout);

  std::size_t sample_size = 0;
  Deflation deflation;
  std::optional<Overfitting> overfitting;
  Neighbours neighbours;
  std::optional<Metrics> held_out;
  std::vector<std::optional<Unseen>> searches;
  /// Annual Sharpe ratios of some of the sample: on the searched period and the hold-out, or
  /// without one on its first and second halves.
  std::vector<double> sharpes_in;
  std::vector<double> sharpes_out;
  Verdict verdict;

 private:
  void weigh_sample(const Testbed& testbed, std::span<const Trial> sample, const Trial& winner,
                    const RowRange& searched, double earlier_luck);
  void try_holdout(const Testbed& testbed, std::span<const Trial> sample, const Survey& survey,
                   const RowRange& holdout);
  void judge(const Trial& winner);

  double days_ = 0;
};

}  // namespace lockstep
