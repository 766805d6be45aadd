// Runs an optimiser, and saves its trials to a study as it goes.
#pragma once

#include "backtest/search/optimiser.hpp"
#include "backtest/search/study/study.hpp"

namespace lockstep {

struct StudyRun {
  Backend backend;
  std::size_t new_trials = 0;
  double seconds = 0;
  double sampling_seconds = 0;
  double storage_seconds = 0;            ///< Spent on another thread, while the next batch runs.
  std::vector<double> seconds_by_tenth;  ///< How long each tenth of the new trials took.
};

/// Called after each batch with the number of new trials, and the best trial so far.
using StudyProgress = std::function<void(std::size_t, const Leader&)>;

/// Brings the study up to `total` trials, saving as it goes. Throws an InputError if its stored
/// trials now give other figures, and Cancelled when stopped, with all finished batches saved.
StudyRun run_study(Study& study, const BacktestContext& context, const StudyPlan& plan,
                   const RowRange& rows, std::size_t total, const StudyProgress& progress = {},
                   const RemoteEvaluator& remote = {});

}  // namespace lockstep
