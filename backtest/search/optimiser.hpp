#pragma once

#include <functional>

#include "backtest/run/context.hpp"
#include "backtest/search/search.hpp"
#include "backtest/search/trial.hpp"

namespace lockstep {

/// Runs a plan's searches in rounds, and backtests their trials in shared batches. The trials
/// depend on the plan alone: not on the back end, on how rounds are batched, or on where a run was
/// stopped.
class Optimiser {
 public:
  /// `context` and `plan` must outlive the optimiser.
  Optimiser(const BacktestContext& context, const StudyPlan& plan, Period period,
            RemoteEvaluator remote = {});

  /// Runs until there are `total` trials, or the grids run out. Throws Cancelled when stopped.
  /// `take` gets each batch, and may call checkpoint().
  void run(std::size_t total, const std::function<void(std::vector<Trial>)>& take);

  /// Returns the state after the last whole round. A round that `total` cut short is run again.
  Json checkpoint() const;
  void restore(const Json& checkpoint);

  /// Backtests trials that have their search and parameters, and fills in their metrics, scores and
  /// failure.
  void evaluate(std::span<Trial> trials);

  /// For reports. It holds no Scheduler, so that a GPU's start ends with the search.
  Backend backend() const {
    Backend used = backend_;
    used.scheduler.reset();
    return used;
  }
  double sampling_seconds() const { return sampling_seconds_; }

 private:
  std::vector<Trial> ask(std::size_t rounds);
  std::vector<Trial> ask_outside(std::size_t count) const;
  std::vector<Metrics> measure(const ParamSets& sets, const Period& period);
  void tell(std::span<const Trial> round);
  std::string failure_of(const Trial& trial) const;
  std::size_t least_rounds() const;

  const BacktestContext* context_;
  const StudyPlan* plan_;
  Period period_;
  RemoteEvaluator remote_;
  std::vector<Period> folds_;
  std::vector<Search> searches_;
  std::vector<std::vector<Point>> asked_;  ///< [search]: the points of the latest round.
  std::size_t trials_ = 0;
  Backend backend_;
  double sampling_seconds_ = 0;
};

}  // namespace lockstep
