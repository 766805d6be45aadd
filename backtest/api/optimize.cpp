
#include "backtest/api.hpp"
#include "backtest/api/search_plan.hpp"
#include "backtest/record/manifest.hpp"
#include "backtest/record/noted_search.hpp"
#include "backtest/record/resumption.hpp"
#include "backtest/report/freqtrade_params.hpp"
#include "backtest/report/luck_report.hpp"
#include "backtest/report/output.hpp"
#include "backtest/report/study_report.hpp"
#include "backtest/report/study_result.hpp"
#include "backtest/search/study/study_run.hpp"
#include "base/log.hpp"
#include "base/option_name.hpp"
#include "base/system/output_file.hpp"
#include "base/system/progress_bar.hpp"
#include "base/system/temporary_folder.hpp"
#include "base/time/stopwatch.hpp"

namespace lockstep {
namespace {

namespace fs = std::filesystem;

/// Returns the first row of the hold-out, which `text` gives as a share or as a time.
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

/// Returns the experiment of `request`, or the one that the resumed study recorded if it gives no
/// data.
ExperimentRequest experiment_for(const OptimizeRequest& request, Study* resumed) {
  if (!request.data.is_given() && resumed == nullptr)
    throw InputError("{} is required, or else {} for candles of the store, except to {} a study",
                     "data"_option, "pairs"_option, "resume"_option);
  ExperimentRequest inputs = static_cast<const ExperimentRequest&>(request);
  if (resumed == nullptr) return inputs;
  if (request.data.is_given()) {
    if (std::ranges::count(request.given, "seed") == 0)
      inputs.data.seed = resumed->note("settings").at("seed");
    return inputs;
  }
  constexpr std::array allowed_alone{"study", "resume",  "trials", "out",     "report",
                                     "json",  "backend", "simd",   "threads", "freqtrade_params"};
  for (const std::string& name : request.given) {
    if (std::ranges::count(allowed_alone, name) == 0) {
      throw InputError(
          "without {}, all settings come from the study; leave out {}, or repeat the whole command",
          "data"_option, spell_option(name));
    }
  }
  inputs = recorded_request(resumed->note("experiment").at("manifest"), request.study);
  inputs.trading.compute = request.trading.compute;
  return inputs;
}

/// The candles, plan and periods of a study, new or resumed.
struct StudySetup {
  StudySetup(const OptimizeRequest& request, Study* resumed)
      : inputs(experiment_for(request, resumed)),
        plan(resumed == nullptr ? plan_search(request.search, inputs, default_study_trials)
                                : resumed_plan(request, *resumed)),
        experiment(inputs) {
    std::string held = plan.searches.size() > 1 ? "0.2" : "0";
    const Json stored = resumed == nullptr ? Json() : resumed->note("experiment");
    if (resumed != nullptr) held = stored.at("holdout").is_null() ? "0" : stored.at("holdout");
    const std::size_t row = blaming(
        "holdout"_option, [&] { return holdout_row(experiment, request.holdout.value_or(held)); });
    searched = {experiment.rows().first, row};
    holdout = {row, experiment.rows().end};
    if (!request.seed_from.empty()) {
      if (request.search.proposer != nullptr)
        throw InputError("{} serves only Lockstep's own samplers", "seed_from"_option);
      blaming("seed_from"_option, [&] {
        seed_from(request.seed_from, inputs.trading.strategy, holdout_from(), plan.settings);
      });
    }
    if (plan.needs_folds()) split_period({searched}, plan.settings.folds);
    if (resumed != nullptr) {
      refuse_differences(resumed->note("settings"), plan.settings.json());
      refuse_differences({{"holdout", stored.at("holdout")}},
                         {{"holdout", time_or_null(holdout_from())}});
    }
    total = trials_for(request.search, plan, default_study_trials);
    if (resumed != nullptr && !request.search.trials) {
      const Json wanted = resumed->note("total");
      total = std::max(wanted.is_null() ? total : wanted.get<std::size_t>(), resumed->count());
    }
  }

  StudyPlan resumed_plan(const OptimizeRequest& request, Study& study) const {
    const Json stored = study.note("experiment").at("manifest");
    const Json now = manifest_json("optimize", inputs);
    refuse_differences({{"seed", study.note("settings").at("seed")}}, {{"seed", inputs.data.seed}});
    refuse_differences({{"strategy", stored.at("strategy")}}, now);
    refuse_differences(stored, now);
    refuse_other_account(stored, inputs.trading.account);
    if (request.search.trials.value_or(study.count()) < study.count()) {
      throw InputError("{} is the study's total, and it has {} already; give more", "trials"_option,
                       study.count());
    }
    return {override_settings(SearchSettings::from(study.note("settings")), request.search,
                              inputs.trading),
            inputs.trading.strategy};
  }

  std::optional<Millis> holdout_from() const {
    return holdout.size() > 0 ? std::optional(experiment.market().time(holdout.first))
                              : std::nullopt;
  }

  ExperimentRequest inputs;
  StudyPlan plan;
  Experiment experiment;
  RowRange searched;
  RowRange holdout;
  std::size_t total = 0;
  Warnings warnings;
};

StudyRun run_trials(Study& study, const StudySetup& setup, const BacktestContext& context,
                    const RemoteEvaluator& remote) {
  const std::size_t stored = study.count();
  const Objective& objective = setup.plan.objectives.front();
  ProgressBar bar(fmt::format("{} trials", setup.total));
  const Stopwatch running;
  const auto show = [&](std::size_t made, const Leader& leader) {
    bar.show(
        static_cast<double>(made) /
            static_cast<double>(std::max<std::size_t>(setup.total - stored, 1)),
        fmt::format(", {:.0f}/s, best {}", static_cast<double>(made) / running.seconds(),
                    leader.exists()
                        ? fmt::format("{:.4g}", objective.value_of(leader.trial.scores.front()))
                        : "none"));
  };
  return run_study(study, context, setup.plan, setup.searched, setup.total, show, remote);
}

std::vector<Fact> study_facts(const StudySetup& setup, const StudyRun& run, const Survey& survey) {
  std::vector<Fact> facts =
      setup.experiment.facts(run.backend, fixed_params(setup.plan, setup.inputs.trading.strategy));
  std::ranges::move(plan_facts(setup.plan), std::back_inserter(facts));
  const auto from = setup.holdout_from();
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

/// Adds a small walk-forward of the same search, and a Monte Carlo of its winner.
void add_further_tests(Document& page, const StudySetup& setup, BacktestContext context,
                       const Survey& survey) {
  constexpr std::size_t most_trials = 2000;
  ProgressBar bar("walking forward for the report");
  SearchSettings settings = setup.plan.settings;
  // An earlier study's best sets were chosen on the very candles that the windows test on.
  settings.first_sets.clear();
  const std::size_t trials = std::min(survey.trials, most_trials);
  settings.grid_levels = std::min(
      settings.grid_levels, setup.plan.space.levels_within(trials / settings.searches.size()));
  // The caller's own optimiser cannot be restarted for each window, so sobol stands in for it.
  const bool is_driven = std::exchange(settings.proposer, nullptr) != nullptr;
  if (is_driven) settings.searches.front().replace(0, outside_sampler.size(), "sobol");
  // With fewer trials than sets, a grid would try only its first corner, so sobol stands in.
  if (setup.plan.space.grid_size(settings.grid_levels) *
          static_cast<double>(settings.searches.size()) >
      static_cast<double>(trials)) {
    for (std::size_t search = 0; search < settings.searches.size(); ++search) {
      std::string& text = settings.searches[search];
      if (setup.plan.searches[search].sampler == SamplerKind::grid)
        text.replace(0, text.find(':'), "sobol");
    }
  }
  try {
    const WalkForward walk(context, StudyPlan(settings, context.strategy),
                           make_splits(*context.market, setup.searched, {}), trials,
                           [&](double share) { bar.show(share); });
    page.chapters.push_back(walk_forward_chapter(context, walk));
    if (is_driven)
      page.chapters.back().title += ", with sobol in the place of the study's optimiser";
  } catch (const InputError&) {
    page.chapters.push_back({"Walk-forward", {"There are too few candles for it."}});
  }
  context.strategy.params = survey.leader.trial.params;
  const MonteCarlo paths(context, setup.searched, {.paths = 500, .seed = settings.seed});
  page.chapters.push_back(monte_carlo_chapter(context, setup.searched, paths, true));
}

/// An optimiser from outside may choose other trials each time, so each of its studies is another
/// search. The time at which it was begun tells them apart.
std::string variant_of(Study& study) {
  return to_text(study.note("experiment").value("begun", Json()));
}

/// A study lists its inputs itself, since a manifest omits headers, parameter files and cost files.
Json absolute_paths(const std::vector<fs::path>& files) {
  Json paths = Json::array();
  for (const fs::path& file : files) paths.push_back(absolute(file).string());
  return paths;
}

RunReport report_study(const OptimizeRequest& request, const StudySetup& setup,
                       const BacktestContext& context, Study& study, const StudyRun& run,
                       NotedSearch& noted) {
  const Stopwatch judging;
  const Survey survey(study, setup.plan, !request.report.empty());
  if (!survey.leader.exists())
    throw std::runtime_error(describe_failures(survey.trials, survey.failures));
  if (request.resume && request.search.proposer == nullptr &&
      request.search.trials > survey.trials) {
    log_warning("the grid is used up after {} trials; a finer one needs a new study",
                survey.trials);
  }
  const Assessment assessment(context, setup.plan, survey, setup.searched, setup.holdout,
                              noted.others(setup.plan.distinct_of(survey.trials)));
  noted.finish(assessment.own_luck);

  Warnings warnings = setup.warnings;
  setup.experiment.warn_of(survey.leader.trial.params, context.job(setup.experiment.rows()),
                           warnings);
  Json json = setup.experiment.json(run.backend, warnings);
  json.update(study_json(study, setup.plan, survey, assessment));
  json.update(edge_json(*context.market, assessment.edge));
  if (setup.holdout.size() > 0) json["holdout"].update(range_json(context, setup.holdout));
  json.update({{"searched", range_json(context, setup.searched)},
               {"settings", setup.plan.settings.json()},
               {"seconds", run.seconds},
               {"timing",
                {{"sampling", run.sampling_seconds},
                 {"storage", run.storage_seconds},
                 {"tenths", run.seconds_by_tenth},
                 {"luck", judging.seconds()}}}});
  StudyResult result{json, study_facts(setup, run, survey)};
  result.facts.insert(result.facts.end() - 1, noted.fact());
  result.store_in(study);
  write_params(request.out, study, survey.leader.trial);
  write_freqtrade_params(request.freqtrade_params, study.strategy_name(), study.params(),
                         survey.leader.trial.params);
  if (!request.report.empty()) {
    Document page = result.document();
    std::ranges::rotate(page.chapters, page.chapters.end() - 1);
    page.chapters.back().charts.push_back(
        benchmark_svg(assessment.edge.benchmark, "Winner", context.terms.cash));
    page.chapters.push_back(heat_map_chapter(setup.plan, survey));
    page.chapters.push_back(scatter_chapter(assessment));
    add_further_tests(page, setup, context, survey);
    write_output(request.report, [&](std::ostream& out) { page.write_page(out); });
  }
  return {std::move(json), result.document().text(), survey.digest};
}

}  // namespace

RunReport run_optimize(OptimizeRequest request, const RunHooks& hooks) {
  request.resolve(false);
  if (request.resume && request.study.empty())
    throw InputError("{} needs the {} to go on with", "resume"_option, "study"_option);
  std::optional<TemporaryFolder> folder;
  const fs::path file =
      request.study.empty() ? folder.emplace().path() / "study.db" : request.study;
  std::vector<fs::path> read = request.files();
  if (!request.seed_from.empty()) {
    blaming("seed_from"_option, [&] {
      Study earlier(request.seed_from, Database::Access::read);
      std::ranges::move(files_of_study(earlier, request.seed_from), std::back_inserter(read));
    });
  }
  if (exists(file)) read.push_back(file);
  check_outputs(std::array{exists(file) ? fs::path() : file, request.out, request.report}, read);

  std::optional<Study> study;
  if (exists(file)) study.emplace(file, Database::Access::write);
  const bool is_resumed = study && !study->is_new();
  if (is_resumed && !request.resume) {
    throw InputError("{} is a study already; add {} to go on with it, or choose another name",
                     file.string(), "resume"_option);
  }
  if (request.resume && !is_resumed) {
    if (!request.data.is_given()) throw InputError("there is no study {} to resume", file.string());
    log_warning("there is no study {} yet, so it is begun", file.string());
  }
  StudySetup setup(request, is_resumed ? &*study : nullptr);
  check_outputs(std::array{request.out, request.report}, setup.inputs.files());
  if (is_resumed)
    check_outputs(std::array{request.out, request.report}, files_of_study(*study, file));
  const StrategyModule& strategy = *setup.inputs.trading.strategy.module;
  std::ranges::copy(setup.inputs.files(), std::back_inserter(read));
  check_freqtrade_output(request.freqtrade_params, strategy.name, strategy.params,
                         std::array{exists(file) ? fs::path() : file, request.out, request.report},
                         read);
  setup.warnings = check_warmup(setup.experiment, setup.plan);
  // Constraints that cannot be met fail here, before a study is left behind.
  if (!is_resumed) Search(setup.plan, 0).ask();

  const BacktestContext context = setup.experiment.context(hooks.listen());
  if (!study) study.emplace(file, Database::Access::write);
  if (!is_resumed) {
    study->begin(strategy, setup.plan,
                 {{"manifest", manifest_json("optimize", setup.inputs)},
                  {"searched", range_json(context, setup.searched)},
                  {"holdout", time_or_null(setup.holdout_from())},
                  {"inputs", absolute_paths(setup.inputs.files())},
                  {"begun", request.search.proposer != nullptr ? Json(wall_time()) : Json()}});
  }
  study->set_note("total", setup.total);
  try {
    NotedSearch noted("optimize", setup.inputs.trading, context, setup.plan, setup.searched,
                      setup.holdout, setup.plan.distinct_of(setup.total), variant_of(*study));
    const StudyRun run = run_trials(*study, setup, context, hooks.remote);
    warn_of_fallback(run.backend);
    return report_study(request, setup, context, *study, run, noted);
  } catch (const Cancelled&) {
    throw std::runtime_error(fmt::format(
        "stopped after {} trials; {}", study->count(),
        folder ? "with --study FILE they would have been kept"
               : fmt::format("go on with `lockstep optimize --study {} --resume`", file.string())));
  }
}

}  // namespace lockstep
