#include "cli/study.hpp"

#include <iostream>

#include "backtest/param_file.hpp"
#include "backtest/report/luck_report.hpp"
#include "backtest/report/output.hpp"
#include "backtest/report/study_report.hpp"
#include "cli/experiment.hpp"
#include "cli/output_file.hpp"
#include "cli/resumption.hpp"

namespace lockstep {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t listed_by_default = 20;

struct StudyOptions {
  fs::path file;
  std::vector<std::string> conditions;
  std::optional<std::string> rank;
  std::optional<std::size_t> search;
  std::optional<std::size_t> trial;
  bool failed = false;
  std::optional<std::size_t> limit;
  fs::path out;
  bool json = false;
};

/// The trials that the flags ask for.
class Selection {
 public:
  explicit Selection(const StudyOptions& options)
      : study(options.file, Database::Access::read), options_(&options) {
    check_output(options.out, files_of_study(study, options.file));
    for (const std::string& text : options.conditions) {
      conditions_.push_back(blaming("--where", [&] { return Formula(text, study.params()); }));
    }
    if (options.search > study.searches().size()) {
      throw InputError("--search: the study has {}: {}", study.searches().size(),
                       join(study.searches()));
    }
    if (!options.rank) {
      if (options.search) stored_score_ = own_objective(*options.search - 1);
      return;
    }
    const Objective asked =
        blaming("--rank", [&] { return Objective(*options.rank, study.params()); });
    const std::vector<Objective>& own = study.objectives();
    stored_score_ = std::ranges::find(own, asked.name(), &Objective::name) - own.begin();
    if (stored_score_ < own.size()) return;
    if (asked.needs_folds())
      throw InputError("--rank: folds are kept only for the study's own objectives");
    formula_ = asked;
  }

  bool admits(const Trial& trial) const {
    return options_->search.value_or(trial.search + 1) == trial.search + 1 &&
           options_->trial.value_or(trial.number) == trial.number &&
           (!options_->failed || !trial.failure.empty()) &&
           std::ranges::all_of(conditions_, [&](const Formula& condition) {
             return condition.holds(trial.params, trial.metrics);
           });
  }

  /// Failed trials come last, and only if `with_failed`.
  std::vector<Trial> best(std::size_t most, bool with_failed) {
    return study.best(most, [&](const Trial& trial) {
      const double score =
          formula_ ? formula_->score(trial.params, trial.metrics) : trial.scores[stored_score_];
      if (!admits(trial)) return undefined;
      if (trial.failure.empty() && is_defined(score)) return score;
      return with_failed ? Scored::failed : undefined;
    });
  }

  /// As users know it, if it is not among the study's objectives.
  std::optional<double> rank_value(const Trial& trial) const {
    if (!formula_) return std::nullopt;
    return formula_->value_of(formula_->score(trial.params, trial.metrics));
  }

  Study study;

 private:
  std::size_t own_objective(std::size_t search) const {
    const std::string& text = study.searches()[search];
    const std::string name(trim(split_objectives(text.substr(text.find(':') + 1)).front()));
    return std::ranges::find(study.objectives(), name, &Objective::name) -
           study.objectives().begin();
  }

  const StudyOptions* options_;
  std::vector<Formula> conditions_;
  std::size_t stored_score_ = 0;
  std::optional<Objective> formula_;
};

Printout listing(Study& study, const Json& list) {
  const double cash = study.note("experiment").at("manifest").at("terms").at("cash");
  return {{{"strategy", study.strategy_name()}, {"trials", study.count()}, {"list", list}},
          list.empty() ? "No trial matches.\n" : describe_table(trial_table(list, cash))};
}

void show(const StudyOptions& options) {
  Study study(options.file, Database::Access::read);
  if (const auto result = StudyResult::stored_in(study)) {
    Printout{result->json, result->document().text()}.print(options.json);
    return;
  }
  Json list = Json::array();
  for (const Trial& trial : study.best(1)) list.push_back(trial_json(study, trial));
  const Printout leader = listing(study, list);
  Printout{
      {{"strategy", study.strategy_name()},
       {"trials", study.count()},
       {"best", list.empty() ? Json() : list.front()},
       {"verdict", nullptr}},
      fmt::format("A study of {} with {} of {} trials, and no verdict; `optimize --resume` goes on "
                  "with it. The best so far:\n{}",
                  study.strategy_name(), study.count(), to_text(study.note("total")), leader.text)}
      .print(options.json);
}

void list(const StudyOptions& options) {
  Selection selection(options);
  Json list = Json::array();
  for (const Trial& trial : selection.best(options.limit.value_or(listed_by_default), true)) {
    Json& item = list.emplace_back(trial_json(selection.study, trial));
    if (const auto value = selection.rank_value(trial)) {
      item["objectives"][options.rank.value_or("")] = figure_json(*value, Unit::ratio);
    }
  }
  listing(selection.study, list).print(options.json);
}

void write_csv(std::ostream& out, Selection& selection, const StudyOptions& options) {
  Study& study = selection.study;
  out << "trial,search";
  for (const Param& param : study.params()) out << ',' << csv_text(param.name);
  out << ',' << metrics_csv_header();
  for (const Objective& objective : study.objectives())
    out << ',' << csv_text("objective " + objective.name());
  out << ",failure\n";
  const auto write_row = [&](const Trial& trial) {
    out << trial.number << ',' << trial.search + 1;
    for (const double value : trial.params) out << ',' << csv_number(value);
    out << ',' << metrics_csv(trial.metrics);
    for (std::size_t index = 0; index < trial.scores.size(); ++index) {
      out << ',' << csv_number(study.objectives()[index].value_of(trial.scores[index]));
    }
    out << ',' << csv_text(trial.failure) << '\n';
  };
  if (options.rank || options.limit) {
    std::ranges::for_each(selection.best(options.limit.value_or(study.count()), true), write_row);
  } else {
    study.scan([&](const Trial& trial) {
      if (selection.admits(trial)) write_row(trial);
    });
  }
}

void export_trials(const StudyOptions& options) {
  Selection selection(options);
  if (options.out.empty()) write_csv(std::cout, selection, options);
  write_output(options.out, [&](std::ostream& out) { write_csv(out, selection, options); });
}

Json trial_as_param_file(Study& study, const Trial& trial) {
  Json json = param_file_json(study.strategy_name(), params_json(study.params(), trial.params));
  json.update({{"trial", trial.number},
               {"searched", study.note("experiment").at("searched")},
               {"metrics", metrics_json(trial.metrics)}});
  return json;
}

void best(const StudyOptions& options) {
  Selection selection(options);
  const std::vector<Trial> found = selection.best(1, options.trial.has_value());
  if (found.empty())
    throw InputError("none of the {} trials of {} matches and succeeded", selection.study.count(),
                     options.file.string());
  write_params(options.out, selection.study, found.front());
  if (options.out.empty() || options.json)
    std::cout << to_text(trial_as_param_file(selection.study, found.front()), 2) << '\n';
}

StudyOptions& declare_reading(Command& command, void (*run)(const StudyOptions&)) {
  auto& options = command.options<StudyOptions>();
  command.argument({.name = "STUDY", .help = "The file of `optimize --study`", .required = true},
                   [&](const auto& file) { options.file = file; });
  command.run([&options, run] { run(options); });
  return options;
}

StudyOptions& declare_choosing(Command& command, void (*run)(const StudyOptions&)) {
  StudyOptions& options = declare_reading(command, run);
  command.text({.name = "--where",
                .value = "FORMULA",
                .help = "Only trials for which it holds, such as 'trades >= 50'",
                .repeatable = true},
               [&](const auto& text) { options.conditions.push_back(text); });
  command.text(
      {"--rank", "FORMULA",
       "What the best is best at (default: the first objective of the study, or of --search)"},
      [&](const auto& text) { options.rank = text; });
  const auto ordinal = [&command](const char* name, const char* help,
                                  std::optional<std::size_t>& number) {
    command.text({fmt::format("--{}", name), "N", help}, [name, &number](const auto& text) {
      number = static_cast<std::size_t>(number_in(int_param(name, 1, 1, 2'000'000'000), text));
    });
  };
  ordinal("search", "Only the trials of the Nth search", options.search);
  ordinal("trial", "Only the trial of that number", options.trial);
  if (run == best) return options;
  ordinal("limit", run == list ? "The most to show (default 20)" : "Only the best so many",
          options.limit);
  command.toggle("--failed", "Only failed trials", options.failed);
  return options;
}

}  // namespace

std::optional<StudyResult> StudyResult::stored_in(Study& study) {
  const Json stored = study.note("result");
  if (stored.is_null()) return std::nullopt;
  StudyResult result{stored.at("json")};
  for (const Json& fact : stored.at("facts")) result.facts.push_back({fact.at(0), fact.at(1)});
  return result;
}

void StudyResult::store_in(Study& study) const {
  Json lines = Json::array();
  for (const Fact& fact : facts) lines.push_back(Json::array({fact.label, fact.text}));
  study.set_note("result", {{"json", json}, {"facts", lines}});
}

Document StudyResult::document() const {
  // Through text, which turns undefined figures into the nulls that a stored result has.
  const Json plain = Json::parse(to_text(json));
  Document made{"A study of " + plain.at("strategy").get<std::string>(), facts,
                study_chapters(plain, plain.at("terms").at("cash"))};
  // A stored result may have been made without these.
  made.warnings = plain.value("warnings", made.warnings);
  if (plain.contains("benchmark"))
    made.chapters.push_back(benchmark_chapter(plain.at("benchmark"), "winner"));
  made.chapters.push_back(verdict_chapter(plain.at("verdict"), "The winner"));
  return made;
}

void write_trials_csv(std::ostream& out, const fs::path& study) {
  const StudyOptions options{.file = study};
  Selection selection(options);
  write_csv(out, selection, options);
}

void write_params(const fs::path& file, Study& study, const Trial& trial) {
  write_output(file, [&](std::ostream& out) {
    out << to_text(trial_as_param_file(study, trial), 2) << '\n';
  });
}

void declare_study(Command& command) {
  constexpr const char* json_help = "Print one JSON object and nothing else";
  Command showing = command.subcommand("show", "Show a study's winner and verdict");
  showing.toggle("--json", json_help, declare_reading(showing, show).json);

  Command ranking = command.subcommand("list", "List trials, the best first");
  ranking.toggle("--json", json_help, declare_choosing(ranking, list).json);

  Command exporting = command.subcommand("export", "Write trials as CSV");
  exporting.text(
      {"--out", "FILE.csv", "Write there, and not to standard output"},
      [&out = declare_choosing(exporting, export_trials).out](const auto& path) { out = path; });

  Command choosing = command.subcommand("best", "Write the best trial as a parameter file");
  StudyOptions& options = declare_choosing(choosing, best);
  choosing.text({"--out", "FILE.json", "Write there, and not to standard output"},
                [&](const auto& path) { options.out = path; });
  choosing.toggle("--json", "Print it even so", options.json);
}

}  // namespace lockstep
