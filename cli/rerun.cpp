#include <stdexcept>

#include <spdlog/spdlog.h>

#include "backtest/names.hpp"
#include "cli/backtest.hpp"
#include "cli/manifest.hpp"
#include "cli/recorded.hpp"
#include "cli/sweep.hpp"

namespace lockstep {
namespace {

struct RerunOptions {
  std::filesystem::path file;
  std::vector<std::filesystem::path> folders;
  bool allow_changes = false;
  Compute compute;
  bool json = false;
};

struct Replay {
  ExperimentFlags flags;
  std::optional<SweepPlan> sweep;
  std::vector<std::string> changes;
};

void refuse_changes(const RerunOptions& options, const std::vector<std::string>& changes) {
  if (changes.empty() || options.allow_changes) return;
  throw InputError("{}; point at the original with --look-in, or go on with --allow-changes",
                   join(changes, "; "));
}

Replay prepare(const RerunOptions& options, const Json& manifest) {
  FileFinder finder(options.folders, absolute(options.file).parent_path());
  Replay replay{.flags = read_manifest(manifest, finder)};
  replay.changes = finder.changes();
  // Before the strategy is loaded, since that runs its code.
  refuse_changes(options, replay.changes);

  TradingFlags& trading = replay.flags.trading;
  if (!load_recorded_strategy(manifest, trading)) {
    read_key(manifest, "lockstep", [&](const std::string& version) {
      replay.changes.push_back(fmt::format(
          "the code of {}, with the headers that it includes, is not what Lockstep {} ran",
          trading.strategy_text, excerpt(version)));
    });
  }
  refuse_changes(options, replay.changes);
  set_recorded_params(manifest, trading.strategy);
  trading.compute = options.compute;

  read_key(manifest, "command", [](const std::string& command) {
    if (command == "backtest" || command == "sweep") return;
    throw InputError("only backtest and sweep can be run again, and not {}", excerpt(command));
  });
  if (manifest["command"] == "sweep") {
    replay.sweep = SweepPlan::recorded(manifest, *trading.strategy.module);
  }
  return replay;
}

void run(const RerunOptions& options) {
  const Json recorded = read_result(options.file);
  const Replay replay =
      blaming(options.file.string(), [&] { return prepare(options, recorded["manifest"]); });
  for (const std::string& change : replay.changes) spdlog::warn("{}", change);

  Printout printout =
      replay.sweep ? run_sweep(replay.flags, *replay.sweep).printout : run_backtest(replay.flags);
  const bool same = printout.json["digest"] == recorded["digest"];
  printout.json["rerun"] = {
      {"same", same}, {"recorded_digest", recorded["digest"]}, {"changes", replay.changes}};
  if (same) printout.text += "\nThe digest is the same as the recorded one.\n";
  printout.print(options.json);
  if (same) return;
  throw std::runtime_error(fmt::format("the digest differs: it is {}, and was {}",
                                       excerpt(printout.json["digest"].get<std::string>()),
                                       excerpt(recorded["digest"].get<std::string>())));
}

}  // namespace

void declare_rerun(Command& command) {
  auto& options = command.options<RerunOptions>();
  command.argument({.name = "FILE",
                    .value = "",
                    .help = "The JSON of a backtest or a sweep, or an HTML report",
                    .required = true},
                   [&](const auto& file) { options.file = file; });
  command.text({.name = "--look-in",
                .value = "FOLDER",
                .help = "Where its data and strategy files have moved to",
                .repeatable = true},
               [&](const auto& folder) {
                 if (!std::filesystem::is_directory(folder)) {
                   throw InputError("{} is not a folder", folder);
                 }
                 options.folders.emplace_back(folder);
               });
  command.toggle("--allow-changes", "Go on although a file or the strategy's code has changed",
                 options.allow_changes);
  declare_compute(command, options.compute);
  command.toggle("--json", "Print one JSON object and nothing else", options.json);
  command.run([&] { run(options); });
}

}  // namespace lockstep
