
#include "backtest/api.hpp"
#include "backtest/record/manifest.hpp"
#include "backtest/record/recorded.hpp"
#include "base/log.hpp"
#include "base/option_name.hpp"

namespace lockstep {
namespace {

/// A run as its manifest recorded it, and what has changed since.
struct RecordedRun {
  ExperimentRequest experiment;
  std::optional<SweepRequest> sweep;  ///< Set if the run was a sweep, and not a backtest.
  std::vector<std::string> changes;
};

SweepRequest recorded_sweep(const ExperimentRequest& experiment, const Json& manifest) {
  SweepRequest sweep{experiment};
  read_key(manifest, "grid", [&](const std::vector<std::string>& texts) {
    for (const std::string& text : texts) sweep.add_grid(text);
  });
  read_key(manifest, "objective",
           [&](const std::string& name) { sweep.ranking.objective = &metric_named(name); });
  return sweep;
}

void refuse_changes(const RerunRequest& request, const std::vector<std::string>& changes) {
  if (changes.empty() || request.allow_changes) return;
  throw InputError("{}; point at the original with {}, or go on with {}", join(changes, "; "),
                   "look_in"_option, "allow_changes"_option);
}

RecordedRun read_run(const RerunRequest& request, const Json& manifest) {
  FileFinder finder(request.look_in, absolute(request.file).parent_path());
  RecordedRun run{.experiment = read_manifest(manifest, finder)};
  run.changes = finder.changes();
  // Changed files are refused before the strategy is loaded, since loading runs its code.
  refuse_changes(request, run.changes);

  TradingRequest& trading = run.experiment.trading;
  if (!load_recorded_strategy(manifest, trading)) {
    read_key(manifest, "lockstep", [&](const std::string& version) {
      run.changes.push_back(fmt::format(
          "the code of {}, with the headers that it includes, is not what Lockstep {} ran",
          trading.strategy_text, excerpt(version)));
    });
  }
  refuse_changes(request, run.changes);
  set_recorded_params(manifest, trading.strategy);
  trading.compute = request.compute;

  read_key(manifest, "command", [](const std::string& command) {
    if (command == "backtest" || command == "sweep") return;
    throw InputError("only backtest and sweep can be run again, and not {}", excerpt(command));
  });
  if (manifest["command"] == "sweep") run.sweep = recorded_sweep(run.experiment, manifest);
  return run;
}

}  // namespace

RerunOutcome run_again(const RerunRequest& request) {
  const Json recorded = read_result(request.file);
  const RecordedRun run =
      blaming(request.file.string(), [&] { return read_run(request, recorded["manifest"]); });
  for (const std::string& change : run.changes) log_warning("{}", change);

  // NOLINTNEXTLINE(misc-const-correctness): it is changed below
  RunReport report =
      run.sweep ? run_sweep(*run.sweep).report : run_backtest({run.experiment}).report;
  const std::string recorded_digest = recorded["digest"];
  const bool is_same = report.digest == recorded_digest;
  report.json["rerun"] = {
      {"same", is_same}, {"recorded_digest", recorded_digest}, {"changes", run.changes}};
  if (is_same) report.text += "\nThe digest is the same as the recorded one.\n";
  return {std::move(report), recorded_digest};
}

}  // namespace lockstep
