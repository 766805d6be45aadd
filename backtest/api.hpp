// The backtester's entrance, which both the program and the Python package call.
//
// Fill a request from api/requests.hpp, member by member or through the named options of
// api/options.hpp, and pass it to its function here. The function loads the candles, runs, writes
// the files that the request names, and returns a result from api/results.hpp. It throws an
// InputError for a wrong request, and prints nothing but its log and a progress bar.
#pragma once

#include <functional>
#include <iosfwd>
#include <memory>
#include <span>
#include <stop_token>

#include "backtest/api/requests.hpp"
#include "backtest/api/results.hpp"

namespace lockstep {

/// Lets the caller stop a long run, or have its parameter sets computed on other machines.
struct RunHooks {
  /// Returns the token that stops the run. It is called once, after the candles are loaded.
  std::function<std::stop_token()> listen = [] { return std::stop_token(); };
  RemoteEvaluator remote;
};

BacktestOutcome run_backtest(BacktestRequest request);
SweepOutcome run_sweep(SweepRequest request, const RunHooks& hooks = {});
MonteCarloOutcome run_monte_carlo(MonteCarloRequest request, const RunHooks& hooks = {});
RunReport run_optimize(OptimizeRequest request, const RunHooks& hooks = {});
WalkForwardOutcome run_walk_forward(WalkForwardRequest request, const RunHooks& hooks = {});
/// Backtests a policy of adaptation, beside the same strategy left alone.
RunReport run_policy_walk(PolicyWalkRequest request);
/// Runs a saved backtest or sweep again from its manifest, and compares the digests.
RerunOutcome run_again(const RerunRequest& request);

/// Keeps an experiment's candles loaded, to backtest one batch of parameter sets after another.
class Backtester {
 public:
  explicit Backtester(ExperimentRequest request);

  /// The strategy, whose values apply to the parameters that a set leaves out.
  const StrategyChoice& strategy() const;
  SweepOutcome evaluate(const BatchRequest& batch, const RunHooks& hooks = {}) const;

 private:
  std::shared_ptr<const Experiment> experiment_;
};

// The functions below read a study that run_optimize() has written.

/// Reports the winner and the verdict, or the best trial so far if the study is unfinished.
RunReport show_study(const std::filesystem::path& file);
RunReport list_trials(const TrialQuery& query);
/// Writes CSV to the query's `out`, or to `stream` if it names no file.
void export_trials(const TrialQuery& query, std::ostream& stream);
/// Returns the best trial as a parameter file, which is also written to the query's `out`.
Json best_trial(const TrialQuery& query);

}  // namespace lockstep
