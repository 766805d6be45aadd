// Searches on some candles and trades the winner on others, window after window.
#pragma once

#include <array>
#include <functional>
#include <map>
#include <optional>

#include "backtest/run/context.hpp"
#include "backtest/search/study/study_plan.hpp"
#include "backtest/search/trial.hpp"
#include "backtest/validation/statistics/edge.hpp"

namespace lockstep {

LOCKSTEP_NAMED_ENUM(Scheme, rolling, anchored, kfold);

/// A length that is not given is a share of the whole.
struct Windowing {
  Scheme scheme = Scheme::rolling;
  std::size_t kfolds = 5;
  std::optional<Millis> train;
  std::optional<Millis> test;
  std::optional<Millis> embargo;  ///< Between a test and what is searched for it.
};

struct Split {
  Period train;
  RowRange test;
};

/// Their tests follow one another, up to the end of `rows`. Throws an InputError if none fits.
std::vector<Split> make_splits(const Market& market, const RowRange& rows,
                               const Windowing& windowing);

struct WalkStep {
  Split split;
  Leader winner;     ///< Where there is none, the test is sat out.
  Metrics tested{};  ///< From the starting cash.
};

struct WalkForward {
  /// Each search makes `trials`. `progress` is told the share that is done.
  WalkForward(const BacktestContext& context, const StudyPlan& plan, std::span<const Split> splits,
              std::size_t trials, const std::function<void(double)>& progress = {},
              const EarlierSearches& earlier = {});

  Backend backend;
  std::size_t trials_made = 0;
  std::map<std::string, std::size_t> failures;
  std::vector<WalkStep> steps;
  RowRange tested;
  std::vector<double> equity;  ///< [tested row], with each test's returns compounded on the last's.
  Metrics metrics{};
  double mean_train_sharpe = undefined;
  double probability = undefined;  ///< That the true Sharpe ratio of the tests is above 0.
  std::string digest;
  BestByLuck own_luck;  ///< Of the tests, as one trial.
  Edge edge;
  Verdict verdict;

 private:
  void stitch(const BacktestContext& context);
  void judge(const BacktestContext& context, const EarlierSearches& earlier);
};

}  // namespace lockstep
