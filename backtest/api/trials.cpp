

#include <ostream>

#include "backtest/api.hpp"
#include "backtest/record/resumption.hpp"
#include "backtest/report/freqtrade_params.hpp"
#include "backtest/report/output.hpp"
#include "backtest/report/study_report.hpp"
#include "backtest/report/study_result.hpp"
#include "base/option_name.hpp"
#include "base/system/output_file.hpp"

namespace lockstep {
namespace {

/// Opens a study, and picks out the trials that a query asks for.
class Selection {
 public:
  explicit Selection(const TrialQuery& query)
      : study(query.study, Database::Access::read), query_(&query) {
    check_output(query.out, files_of_study(study, query.study));
    for (const std::string& text : query.conditions) {
      conditions_.push_back(blaming("where"_option, [&] { return Formula(text, study.params()); }));
    }
    if (query.search > study.searches().size()) {
      throw InputError("{}: the study has {}: {}", "search"_option, study.searches().size(),
                       join(study.searches()));
    }
    if (!query.rank) {
      if (query.search) stored_score_ = own_objective(*query.search - 1);
      return;
    }
    const Objective asked =
        blaming("rank"_option, [&] { return Objective(*query.rank, study.params()); });
    const std::vector<Objective>& own = study.objectives();
    stored_score_ = std::ranges::find(own, asked.name(), &Objective::name) - own.begin();
    if (stored_score_ < own.size()) return;
    if (asked.needs_folds())
      throw InputError("{}: folds are kept only for the study's own objectives", "rank"_option);
    formula_ = asked;
  }

  bool admits(const Trial& trial) const {
    return query_->search.value_or(trial.search + 1) == trial.search + 1 &&
           query_->trial.value_or(trial.number) == trial.number &&
           (!query_->failed || !trial.failure.empty()) &&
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

  /// Returns the value of the query's rank, unless that is one of the study's own objectives.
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

  const TrialQuery* query_;
  std::vector<Formula> conditions_;
  std::size_t stored_score_ = 0;
  std::optional<Objective> formula_;
};

RunReport trial_listing(Study& study, const Json& list) {
  const double cash = study.note("experiment").at("manifest").at("terms").at("cash");
  return {{{"strategy", study.strategy_name()}, {"trials", study.count()}, {"list", list}},
          list.empty() ? "No trial matches.\n" : describe_table(trial_table(list, cash))};
}

void write_csv(std::ostream& out, Selection& selection, const TrialQuery& query) {
  Study& study = selection.study;
  out << "trial,search";
  for (const Param& param : study.params()) out << ',' << csv_text(param.name);
  out << ',' << metrics_csv_header();
  for (const Objective& objective : study.objectives())
    out << ',' << csv_text("objective " + objective.name());
  out << ",failure\n";
  const auto write_row = [&](const Trial& trial) {
    out << trial.number << ',' << trial.search + 1;
    for (std::size_t param = 0; param < trial.params.size(); ++param)
      out << ',' << csv_value(study.params()[param], trial.params[param]);
    out << ',' << metrics_csv(trial.metrics);
    for (std::size_t index = 0; index < trial.scores.size(); ++index) {
      out << ',' << csv_number(study.objectives()[index].value_of(trial.scores[index]));
    }
    out << ',' << csv_text(trial.failure) << '\n';
  };
  if (query.rank || query.limit) {
    std::ranges::for_each(selection.best(query.limit.value_or(study.count()), true), write_row);
  } else {
    study.scan([&](const Trial& trial) {
      if (selection.admits(trial)) write_row(trial);
    });
  }
}

}  // namespace

RunReport show_study(const std::filesystem::path& file) {
  Study study(file, Database::Access::read);
  if (const auto result = StudyResult::stored_in(study))
    return {result->json, result->document().text(), result->json.at("digest")};
  Json list = Json::array();
  for (const Trial& trial : study.best(1)) list.push_back(trial_json(study, trial));
  return {
      {{"strategy", study.strategy_name()},
       {"trials", study.count()},
       {"best", list.empty() ? Json() : list.front()},
       {"verdict", nullptr}},
      fmt::format("A study of {} with {} of {} trials, and no verdict; `optimize --resume` goes "
                  "on with it. The best so far:\n{}",
                  study.strategy_name(), study.count(), to_text(study.note("total")),
                  trial_listing(study, list).text)};
}

RunReport list_trials(const TrialQuery& query) {
  Selection selection(query);
  Json list = Json::array();
  for (const Trial& trial : selection.best(query.limit.value_or(default_listed_trials), true)) {
    Json& item = list.emplace_back(trial_json(selection.study, trial));
    if (const auto value = selection.rank_value(trial))
      item["objectives"][query.rank.value_or("")] = figure_json(*value, Unit::ratio);
  }
  return trial_listing(selection.study, list);
}

void export_trials(const TrialQuery& query, std::ostream& stream) {
  Selection selection(query);
  if (query.out.empty()) write_csv(stream, selection, query);
  write_output(query.out, [&](std::ostream& out) { write_csv(out, selection, query); });
}

Json best_trial(const TrialQuery& query) {
  Selection selection(query);
  Study& study = selection.study;
  check_freqtrade_output(query.freqtrade_params, study.strategy_name(), study.params(),
                         {&query.out, 1}, files_of_study(study, query.study));
  const std::vector<Trial> found = selection.best(1, query.trial.has_value());
  if (found.empty()) {
    throw InputError("none of the {} trials of {} matches and succeeded", study.count(),
                     query.study.string());
  }
  write_params(query.out, study, found.front());
  write_freqtrade_params(query.freqtrade_params, study.strategy_name(), study.params(),
                         found.front().params);
  return trial_as_param_file(study, found.front());
}

}  // namespace lockstep
