// `lockstep study`, whose subcommands read what `optimize --study` has written.
#include <iostream>

#include "backtest/api.hpp"
#include "backtest/api/options.hpp"
#include "cli/commands/commands.hpp"

namespace lockstep {
namespace {

std::function<std::size_t(const std::string&)> ordinal(const char* name) {
  return count_within(int_param(name, 1, 1, 2'000'000'000));
}

TrialQuery& add_study_argument(Command& command) {
  auto& query = command.keep<TrialQuery>();
  command.argument("STUDY", "The file of `optimize --study`", query.study).required = true;
  return query;
}

/// With an empty `limit_help` the command picks one trial, and so has no --limit or --failed.
TrialQuery& add_query_options(Command& command, const std::string& limit_help) {
  TrialQuery& query = add_study_argument(command);
  command.values("where", "FORMULA", "Only trials for which it holds, such as 'trades >= 50'",
                 query.conditions);
  command.value(
      "rank", "FORMULA",
      "What the best is best at (default: the first objective of the study, or of --search)",
      query.rank);
  command.value("search", "N", "Only the trials of the Nth search", query.search,
                ordinal("search"));
  command.value("trial", "N", "Only the trial of that number", query.trial, ordinal("trial"));
  if (limit_help.empty()) return query;
  command.value("limit", "N", limit_help, query.limit, ordinal("limit"));
  command.toggle("failed", "Only failed trials", query.failed);
  return query;
}

void declare_study_show(Command& command) {
  const TrialQuery& query = add_study_argument(command);
  command.add_json_flag();
  command.run([&] {
    const RunReport report = show_study(query.study);
    command.print(report.json, report.text);
  });
}

void declare_study_list(Command& command) {
  const TrialQuery& query = add_query_options(
      command, fmt::format("The most to show (default {})", default_listed_trials));
  command.add_json_flag();
  command.run([&] {
    const RunReport report = list_trials(query);
    command.print(report.json, report.text);
  });
}

void declare_study_export(Command& command) {
  TrialQuery& query = add_query_options(command, "Only the best so many");
  command.value("out", "FILE.csv", "Write there, and not to standard output", query.out);
  command.run([&] { export_trials(query, std::cout); });
}

void declare_study_best(Command& command) {
  TrialQuery& query = add_query_options(command, "");
  command.value("out", "FILE.json", "Write there, and not to standard output", query.out);
  command.value("freqtrade_params", "FILE.json", "Write it there as freqtrade's parameter file",
                query.freqtrade_params);
  command.add_json_flag("Print it even so");
  command.run([&] {
    const Json best = best_trial(query);
    command.print(
        best, query.out.empty() && query.freqtrade_params.empty() ? to_text(best, 2) + '\n' : "");
  });
}

}  // namespace

void declare_study(Command& command) {
  declare_study_show(command.subcommand("show", "Show a study's winner and verdict"));
  declare_study_list(command.subcommand("list", "List trials, the best first"));
  declare_study_export(command.subcommand("export", "Write trials as CSV"));
  declare_study_best(command.subcommand("best", "Write the best trial as a parameter file"));
}

}  // namespace lockstep
