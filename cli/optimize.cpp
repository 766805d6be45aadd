#include "cli/optimize.hpp"

#include <spdlog/spdlog.h>

#include "backtest/report/luck_report.hpp"
#include "backtest/report/output.hpp"
#include "backtest/report/study_report.hpp"
#include "backtest/search/study/study_run.hpp"
#include "base/system/temporary_folder.hpp"
#include "base/time/stopwatch.hpp"
#include "cli/manifest.hpp"
#include "cli/noted_search.hpp"
#include "cli/output_file.hpp"
#include "cli/progress_bar.hpp"
#include "cli/resumption.hpp"
#include "cli/stop_signal.hpp"
#include "cli/study.hpp"

namespace lockstep {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t default_trials = 10'000;

/// The first row of the hold-out, from a share or a time.
std::size_t holdout_row(const Experiment& experiment, const std::string& text) {
  const RowRange rows = experiment.rows();
  const auto share = parse_number(text);
  if (share == 0) return rows.end;
  if (share && (*share < 0 || (*share >= 1 && *share < 1e6))) {
    throw InputError("{} is not a share; write 0.2 for the last fifth, or a time", excerpt(text));
  }
  if (!share && !parse_time(text)) {
    throw InputError("{} is neither a share, such as 0.2, nor a time, such as 2024-01-01",
                     excerpt(text));
  }
  const std::size_t row =
      share && *share < 1
          ? rows.end - static_cast<std::size_t>(*share * static_cast<double>(rows.size()))
          : experiment.market().row_from(time_of(text));
  if (row <= rows.first || row >= rows.end) {
    throw InputError("{} leaves no candle to {}", excerpt(text),
                     row >= rows.end ? "hold out" : "search");
  }
  return row;
}

ExperimentFlags flags_for(const OptimizeFlags& options, Study* resumed) {
  if (!options.data.is_given() && resumed == nullptr)
    throw InputError(
        "--data is required, or else --pairs for candles of the store, except to --resume a study");
  ExperimentFlags flags = static_cast<const ExperimentFlags&>(options);
  if (resumed == nullptr) return flags;
  if (options.data.is_given()) {
    if (!options.gave("--seed")) flags.data.seed = resumed->note("settings").at("seed");
    return flags;
  }
  for (const std::string& flag : options.given) {
    constexpr std::array alone{"--study", "--resume",  "--trials", "--out",    "--report",
                               "--json",  "--backend", "--simd",   "--threads"};
    if (std::ranges::count(alone, flag) == 0) {
      throw InputError(
          "without --data, all settings come from the study; leave out {}, or repeat the whole "
          "command",
          flag);
    }
  }
  flags = recorded_flags(resumed->note("experiment").at("manifest"), options.study);
  flags.trading.compute = options.trading.compute;
  return flags;
}

/// The candles, plan and periods of a study, new or resumed.
struct Setting {
  Setting(const OptimizeFlags& options, Study* resumed)
      : flags(flags_for(options, resumed)),
        plan(resumed == nullptr ? options.search.plan(flags, default_trials)
                                : resumed_plan(options, *resumed)),
        experiment(flags) {
    std::string held = plan.searches.size() > 1 ? "0.2" : "0";
    const Json stored = resumed == nullptr ? Json() : resumed->note("experiment");
    if (resumed != nullptr) held = stored.at("holdout").is_null() ? "0" : stored.at("holdout");
    const std::size_t row = blaming(
        "--holdout", [&] { return holdout_row(experiment, options.holdout.value_or(held)); });
    searched = {experiment.rows().first, row};
    holdout = {row, experiment.rows().end};
    if (!options.seed_from.empty()) {
      if (options.search.proposer != nullptr)
        throw InputError("--seed-from serves only Lockstep's own samplers");
      blaming("--seed-from", [&] {
        seed_from(options.seed_from, flags.trading.strategy, holdout_from(), plan.settings);
      });
    }
    if (plan.needs_folds()) split_period({searched}, plan.settings.folds);
    if (resumed != nullptr) {
      refuse_differences(resumed->note("settings"), plan.settings.json());
      refuse_differences({{"holdout", stored.at("holdout")}},
                         {{"holdout", time_or_null(holdout_from())}});
    }
    total = options.search.trials(plan, default_trials);
    if (resumed != nullptr && !options.search.given_trials) {
      const Json wanted = resumed->note("total");
      total = std::max(wanted.is_null() ? total : wanted.get<std::size_t>(), resumed->count());
    }
  }

  StudyPlan resumed_plan(const OptimizeFlags& options, Study& study) const {
    const Json stored = study.note("experiment").at("manifest");
    const Json now = manifest_json("optimize", flags);
    refuse_differences({{"seed", study.note("settings").at("seed")}}, {{"seed", flags.data.seed}});
    refuse_differences({{"strategy", stored.at("strategy")}}, now);
    refuse_differences(stored, now);
    if (options.search.given_trials.value_or(study.count()) < study.count()) {
      throw InputError("--trials is the study's total, and it has {} already; give more",
                       study.count());
    }
    return {options.search.applied_to(SearchSettings::from(study.note("settings"))),
            flags.trading.strategy};
  }

  std::optional<Millis> holdout_from() const {
    return holdout.size() > 0 ? std::optional(experiment.market().time(holdout.first))
                              : std::nullopt;
  }

  ExperimentFlags flags;
  StudyPlan plan;
  Experiment experiment;
  RowRange searched;
  RowRange holdout;
  std::size_t total = 0;
};

StudyRun search(Study& study, const Setting& setting, const BacktestContext& context,
                const RemoteEvaluator& remote) {
  const std::size_t stored = study.count();
  const Objective& objective = setting.plan.objectives.front();
  ProgressBar bar(fmt::format("{} trials", setting.total));
  const Stopwatch running;
  const auto show = [&](std::size_t made, const Leader& leader) {
    bar.show(
        static_cast<double>(made) /
            static_cast<double>(std::max<std::size_t>(setting.total - stored, 1)),
        fmt::format(", {:.0f}/s, best {}", static_cast<double>(made) / running.seconds(),
                    leader.exists()
                        ? fmt::format("{:.4g}", objective.value_of(leader.trial.scores.front()))
                        : "none"));
  };
  return run_study(study, context, setting.plan, setting.searched, setting.total, show, remote);
}

std::vector<Fact> facts_of(const Setting& setting, const StudyRun& run, const Survey& survey) {
  std::vector<Fact> facts = setting.experiment.facts(
      run.backend, fixed_params(setting.plan, setting.flags.trading.strategy));
  std::ranges::move(plan_facts(setting.plan), std::back_inserter(facts));
  const auto from = setting.holdout_from();
  facts.push_back(
      {"Hold-out", from ? fmt::format("from {0}; backtest with --to {0} for a trial's figures",
                                      format_time(*from))
                        : "none; --holdout 0.2 would keep the last fifth unseen"});
  std::string trials = std::to_string(survey.trials);
  if (run.new_trials > 0) {
    trials += run.new_trials < survey.trials ? fmt::format(", the last {}", run.new_trials) : "";
    trials += fmt::format(" in {:.2f} s", run.seconds);
  }
  facts.push_back({"Trials", trials});
  facts.push_back({"Digest", survey.digest});
  return facts;
}

/// A small walk-forward of the same search, and a Monte Carlo of its winner.
void add_further_tests(Document& page, const Setting& setting, BacktestContext context,
                       const Survey& survey) {
  constexpr std::size_t most_trials = 2000;
  ProgressBar bar("walking forward for the report");
  SearchSettings settings = setting.plan.settings;
  // They were chosen with the tests in view.
  settings.first_sets.clear();
  const std::size_t trials = std::min(survey.trials, most_trials);
  settings.grid_levels = std::min(
      settings.grid_levels, setting.plan.space.levels_within(trials / settings.searches.size()));
  // Another program's optimiser serves the one study alone.
  const bool is_driven = std::exchange(settings.proposer, nullptr) != nullptr;
  if (is_driven) settings.searches.front().replace(0, outside_sampler.size(), "sobol");
  // The first corner of a larger grid would not stand for it.
  if (setting.plan.space.grid_size(settings.grid_levels) *
          static_cast<double>(settings.searches.size()) >
      static_cast<double>(trials)) {
    for (std::size_t search = 0; search < settings.searches.size(); ++search) {
      std::string& text = settings.searches[search];
      if (setting.plan.searches[search].sampler == SamplerKind::grid)
        text.replace(0, text.find(':'), "sobol");
    }
  }
  try {
    const WalkForward walk(context, StudyPlan(settings, context.strategy),
                           make_splits(*context.market, setting.searched, {}), trials,
                           [&](double share) { bar.show(share); });
    page.chapters.push_back(walk_forward_chapter(context, walk));
    if (is_driven)
      page.chapters.back().title += ", with sobol in the place of the study's optimiser";
  } catch (const InputError&) {
    page.chapters.push_back({"Walk-forward", {"There are too few candles for it."}});
  }
  context.strategy.params = survey.leader.trial.params;
  const MonteCarlo paths(context, setting.searched, {.paths = 500, .seed = settings.seed});
  page.chapters.push_back(monte_carlo_chapter(context, setting.searched, paths, true));
}

/// An optimiser from outside may choose other trials each time, so each of its studies is another
/// search. The time at which it was begun tells them apart.
std::string variant_of(Study& study) {
  return to_text(study.note("experiment").value("begun", Json()));
}

/// A manifest names neither included headers nor files of parameters and costs.
Json absolute_paths(const std::vector<fs::path>& files) {
  Json paths = Json::array();
  for (const fs::path& file : files) paths.push_back(absolute(file).string());
  return paths;
}

Printout report(const OptimizeFlags& options, const Setting& setting,
                const BacktestContext& context, Study& study, const StudyRun& run,
                NotedSearch& noted) {
  const Stopwatch judging;
  const Survey survey(study, setting.plan, !options.report.empty());
  if (!survey.leader.exists())
    throw std::runtime_error(describe_failures(survey.trials, survey.failures));
  if (options.resume && options.search.proposer == nullptr &&
      options.search.given_trials > survey.trials) {
    spdlog::warn("the grid is used up after {} trials; a finer one needs a new study",
                 survey.trials);
  }
  const Assessment assessment(context, setting.plan, survey, setting.searched, setting.holdout,
                              noted.others(setting.plan.distinct_of(survey.trials)));
  noted.finish(assessment.own_luck);

  Json json = setting.experiment.json(run.backend);
  setting.experiment.warn_of(survey.leader.trial.params, context.job(setting.experiment.rows()),
                             json);
  json.update(study_json(study, setting.plan, survey, assessment));
  json.update(edge_json(*context.market, assessment.edge));
  if (setting.holdout.size() > 0) json["holdout"].update(range_json(context, setting.holdout));
  json.update({{"searched", range_json(context, setting.searched)},
               {"settings", setting.plan.settings.json()},
               {"seconds", run.seconds},
               {"timing",
                {{"sampling", run.sampling_seconds},
                 {"storage", run.storage_seconds},
                 {"tenths", run.seconds_by_tenth},
                 {"luck", judging.seconds()}}}});
  StudyResult result{json, facts_of(setting, run, survey)};
  result.facts.insert(result.facts.end() - 1, noted.fact());
  result.store_in(study);
  write_params(options.out, study, survey.leader.trial);
  if (!options.report.empty()) {
    Document page = result.document();
    std::ranges::rotate(page.chapters, page.chapters.end() - 1);
    page.chapters.back().charts.push_back(
        benchmark_svg(assessment.edge.benchmark, "Winner", context.terms.cash));
    page.chapters.push_back(heat_map_chapter(setting.plan, survey));
    page.chapters.push_back(scatter_chapter(assessment));
    add_further_tests(page, setting, context, survey);
    write_output(options.report, [&](std::ostream& out) { page.write_page(out); });
  }
  return {std::move(json), result.document().text()};
}

}  // namespace

Printout run_optimize(const OptimizeFlags& options, const std::function<std::stop_token()>& listen,
                      const RemoteEvaluator& remote) {
  if (options.resume && options.study.empty())
    throw InputError("--resume needs the --study to go on with");
  std::optional<TemporaryFolder> folder;
  const fs::path file =
      options.study.empty() ? folder.emplace().path() / "study.db" : options.study;
  std::vector<fs::path> inputs = options.files();
  if (!options.seed_from.empty()) {
    blaming("--seed-from", [&] {
      Study earlier(options.seed_from, Database::Access::read);
      std::ranges::move(files_of_study(earlier, options.seed_from), std::back_inserter(inputs));
    });
  }
  if (exists(file)) inputs.push_back(file);
  check_outputs(std::array{exists(file) ? fs::path() : file, options.out, options.report}, inputs);

  std::optional<Study> study;
  if (exists(file)) study.emplace(file, Database::Access::write);
  const bool is_resumed = study && !study->is_new();
  if (is_resumed && !options.resume) {
    throw InputError("{} is a study already; add --resume to go on with it, or choose another name",
                     file.string());
  }
  if (options.resume && !is_resumed) {
    if (!options.data.is_given()) throw InputError("there is no study {} to resume", file.string());
    spdlog::warn("there is no study {} yet, so it is begun", file.string());
  }
  const Setting setting(options, is_resumed ? &*study : nullptr);
  check_outputs(std::array{options.out, options.report}, setting.flags.files());
  if (is_resumed)
    check_outputs(std::array{options.out, options.report}, files_of_study(*study, file));
  const StrategyModule& strategy = *setting.flags.trading.strategy.module;
  check_warmup(setting.experiment, setting.plan, strategy);
  // So that constraints that cannot be met leave no study behind.
  if (!is_resumed) Search(setting.plan, 0).ask();

  const BacktestContext context = setting.experiment.context(listen());
  if (!study) study.emplace(file, Database::Access::write);
  if (!is_resumed) {
    study->begin(strategy, setting.plan,
                 {{"manifest", manifest_json("optimize", setting.flags)},
                  {"searched", range_json(context, setting.searched)},
                  {"holdout", time_or_null(setting.holdout_from())},
                  {"inputs", absolute_paths(setting.flags.files())},
                  {"begun", options.search.proposer != nullptr ? Json(wall_time()) : Json()}});
  }
  study->set_note("total", setting.total);
  try {
    NotedSearch noted("optimize", setting.flags.trading, context, setting.plan, setting.searched,
                      setting.holdout, setting.plan.distinct_of(setting.total), variant_of(*study));
    const StudyRun run = search(*study, setting, context, remote);
    if (run.backend.wanted_gpu) spdlog::warn("{}", run.backend.fallback_reason);
    return report(options, setting, context, *study, run, noted);
  } catch (const Cancelled&) {
    throw std::runtime_error(fmt::format(
        "stopped after {} trials; {}", study->count(),
        folder ? "with --study FILE they would have been kept"
               : fmt::format("go on with `lockstep optimize --study {} --resume`", file.string())));
  }
}

void OptimizeFlags::declare(Command& command) {
  ExperimentFlags::declare(command, false);
  search.declare(command,
                 fmt::format("The study's total (default {}, or all of a grid)", default_trials));
  command.text({"--study", "FILE", "Keep the trials in this SQLite file, saved as they are made"},
               [&](const auto& path) { study = path; });
  command.toggle("--resume", "Go on with that study, or give it more trials", resume);
  command.text(
      {"--holdout", "SHARE|TIME",
       "The last candles, which the search never sees (default 0, and 0.2 for several searches)"},
      [&](const auto& text) { holdout = text; });
  command.text({"--seed-from", "STUDY", "Start from the best trials of an earlier study"},
               [&](const auto& path) { seed_from = path; });
  command.text({"--out", "FILE.json", "Write the winner's parameters there"},
               [&](const auto& path) { out = path; });
  command.text(
      {"--report", "FILE.html", "Write a page with charts, a walk-forward and a Monte Carlo there"},
      [&](const auto& path) { report = path; });
  command.before_run([this, flags = command] { given = flags.given(); });
}

void declare_optimize(Command& command) {
  auto& options = command.options<OptimizeFlags>();
  options.declare(command);
  command.run([&] {
    std::optional<StopSignal> signal;
    run_optimize(options, [&] { return signal.emplace().token(); }).print(options.trading.json);
  });
}

}  // namespace lockstep
