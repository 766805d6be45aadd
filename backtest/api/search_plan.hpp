// Turns a SearchRequest into the StudyPlan that a study or a walk-forward follows.
#pragma once

#include "backtest/api/experiment.hpp"
#include "backtest/search/study/study_plan.hpp"

namespace lockstep {

/// Plans a new search. A grid's ranges are cut into as many levels as its trials allow.
StudyPlan plan_search(const SearchRequest& search, const ExperimentRequest& request,
                      std::size_t default_trials);
/// Returns `settings`, with each one that `search` gives replaced.
SearchSettings override_settings(SearchSettings settings, const SearchRequest& search,
                                 const TradingRequest& trading);
/// Returns the number of trials that was asked for, or else all of a grid, or else `by_default`.
std::size_t trials_for(const SearchRequest& search, const StudyPlan& plan, std::size_t by_default);

/// The parameters that the plan leaves as they are.
Json fixed_params(const StudyPlan& plan, const StrategyChoice& strategy);
std::vector<Fact> plan_facts(const StudyPlan& plan);
/// Calls Experiment::check_warmup() for the far corner of the space, which needs the most history.
Warnings check_warmup(const Experiment& experiment, const StudyPlan& plan);

}  // namespace lockstep
