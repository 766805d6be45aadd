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

/// How the candles are cut into windows. A length that is not given is a share of the whole range.
struct Windowing {
  Scheme scheme = Scheme::rolling;
  std::size_t kfolds = 5;
  std::optional<Millis> train;
  std::optional<Millis> test;
  std::optional<Millis> embargo;  ///< The gap between a test and the candles searched for it.
};

struct Split {
  Period train;
  RowRange test;
};

/// Returns splits whose tests follow one another up to the end of `rows`. Throws an InputError if
/// none fits.
std::vector<Split> make_splits(const Market& market, const RowRange& rows,
                               const Windowing& windowing);

struct WalkStep {
  Split split;
  Leader winner;     ///< If there is no winner, nothing is traded in the test.
  Metrics tested{};  ///< The winner's result in the test, beginning with the starting cash.
};

struct WalkForward {
  /// Each window's search makes `trials` trials. `progress` is called with the fraction done.
  WalkForward(const BacktestContext& context, const StudyPlan& plan, std::span<const Split> splits,
              std::size_t trials, const std::function<void(double)>& progress = {},
              const EarlierSearches& earlier = {});

  Backend backend;
  std::size_t trials_made = 0;
  std::map<std::string, std::size_t> failures;
  std::vector<WalkStep> steps;
  RowRange tested;
  /// [tested row]. Each test's returns compound on those of the test before.
  std::vector<double> equity;
  Metrics metrics{};
  double mean_train_sharpe = undefined;
  /// The probability that the tests' true Sharpe ratio is above 0.
  double probability = undefined;
  std::string digest;
  BestByLuck own_luck;  ///< What luck would give the tests, taken together as one trial.
  Edge edge;
  Verdict verdict;

 private:
  void stitch(const BacktestContext& context);
  void judge(const BacktestContext& context, const EarlierSearches& earlier);
};

}  // namespace lockstep
