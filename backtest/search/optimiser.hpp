#pragma once

#include <functional>

#include "backtest/run/context.hpp"
#include "backtest/search/search.hpp"
#include "backtest/search/trial.hpp"

namespace lockstep {

/// Runs a plan's searches in rounds, through one queue. Its trials depend on the plan alone: not on
/// the back end, on how rounds are gathered into batches, or on where it was stopped.
class Optimiser {
 public:
  /// Both must outlive it.
  Optimiser(const BacktestContext& context, const StudyPlan& plan, Period period,
            RemoteEvaluator remote = {});

  /// Goes on until there are `total` trials, or its grids run out. Throws Cancelled when stopped.
  /// `take` gets each batch, and may call checkpoint().
  void run(std::size_t total, const std::function<void(std::vector<Trial>)>& take);

  /// The state after the last whole round. A round that the total cut short is made again.
  Json checkpoint() const;
  void restore(const Json& checkpoint);

  /// Gives trials that have their search and parameters all the rest.
  void evaluate(std::span<Trial> trials);

  const Backend& backend() const { return backend_; }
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
  std::vector<std::vector<Point>> asked_;  ///< [search], in the latest round.
  std::size_t trials_ = 0;
  Backend backend_;
  double sampling_seconds_ = 0;
};

}  // namespace lockstep
