#pragma once

#include "backtest/search/study/study_plan.hpp"
#include "cli/experiment.hpp"

namespace lockstep {

/// How parameters are searched, for `optimize` and `walkforward`.
class SearchFlags {
 public:
  void declare(Command& command, const std::string& trials_help);

  /// Of a new search. A grid's ranges are cut to fit its trials.
  StudyPlan plan(const ExperimentFlags& flags, std::size_t default_trials) const;
  /// `settings`, with whatever the flags say in its place.
  SearchSettings applied_to(SearchSettings settings) const;
  /// As given; or else all of a grid, or `by_default`.
  std::size_t trials(const StudyPlan& plan, std::size_t by_default) const;

  std::optional<std::size_t> given_trials;
  Proposer* proposer = nullptr;  ///< In the place of a sampler, from Python.

 private:
  std::vector<std::string> space_;
  std::optional<std::string> sampler_;
  std::optional<std::string> objective_;
  std::vector<std::string> searches_;
  std::vector<std::string> constraints_;
  std::optional<std::size_t> population_;
  std::optional<std::size_t> folds_;
  std::optional<std::size_t> patience_;
  bool narrow_ = false;
  bool widen_ = false;
};

/// The parameters that the plan leaves as they are.
Json fixed_params(const StudyPlan& plan, const StrategyChoice& strategy);
std::vector<Fact> plan_facts(const StudyPlan& plan);
/// Warns if the far corner of the space needs more history than there is.
void check_warmup(const Experiment& experiment, const StudyPlan& plan,
                  const StrategyModule& strategy);

}  // namespace lockstep
