#include <spdlog/spdlog.h>

#include "backtest/report/luck_report.hpp"
#include "backtest/validation/survey.hpp"
#include "cli/noted_search.hpp"
#include "cli/output_file.hpp"
#include "cli/policy_walk.hpp"
#include "cli/progress_bar.hpp"
#include "cli/search_flags.hpp"

namespace lockstep {
namespace {

constexpr std::size_t default_trials = 2000;

struct WalkforwardOptions : ExperimentFlags {
  SearchFlags search;
  Windowing windowing;
  bool anchored = false;
  std::filesystem::path out;
  std::filesystem::path report;
  std::filesystem::path policy;
  std::filesystem::path trades;
};

void follow_policy(const WalkforwardOptions& options, const std::vector<std::string>& given) {
  constexpr std::array own_windows{
      "--space",      "--sampler", "--objective",  "--search",   "--trials", "--constraint",
      "--min-trades", "--folds",   "--population", "--patience", "--narrow", "--widen",
      "--train",      "--test",    "--embargo",    "--anchored", "--kfold"};
  if (const auto flag = std::ranges::find_first_of(given, own_windows); flag != given.end()) {
    throw InputError("--policy sets the search and its windows; leave out {}", *flag);
  }
  walk_by_policy(options, {options.policy, options.out, options.trades, options.report});
}

std::string describe_windows(const BacktestContext& context, Scheme scheme,
                             std::span<const Split> splits) {
  const Split& first = splits.front();
  const auto length = [&](const RowRange& range) {
    return format_duration(context.end_time(range) - context.market->time(range.first));
  };
  if (scheme == Scheme::kfold)
    return fmt::format("{} purged folds, each searched on all the rest", splits.size());
  return fmt::format("{} {}; the first searches {} and tests {}", splits.size(), name_of(scheme),
                     length(first.train.front()), length(first.test));
}

void walk_forward(const WalkforwardOptions& options) {
  if (!options.trades.empty()) throw InputError("--trades is for --policy; leave it out");
  Windowing windowing = options.windowing;
  if (windowing.scheme == Scheme::kfold &&
      (options.anchored || windowing.train || windowing.test)) {
    throw InputError("--kfold sets the windows; leave out --train, --test and --anchored");
  }
  if (options.anchored) windowing.scheme = Scheme::anchored;
  check_outputs(std::array{options.out, options.report}, options.files());
  const StudyPlan plan = options.search.plan(options, default_trials);
  const Experiment experiment(options);
  const BacktestContext context = experiment.context();
  check_warmup(experiment, plan, *context.strategy.module);
  const std::vector<Split> splits = make_splits(experiment.market(), experiment.rows(), windowing);
  const std::size_t trials = options.search.trials(plan, default_trials);
  Json windows = Json::array({trials});
  for (const Split& split : splits) {
    for (const RowRange& range : split.train) windows.push_back(range_json(context, range));
    windows.push_back(range_json(context, split.test));
  }
  NotedSearch noted("walkforward", options.trading, context, plan, experiment.rows(), {},
                    plan.distinct_of(trials), to_text(windows));
  const WalkForward walk = [&] {
    ProgressBar bar(fmt::format("{} windows", splits.size()));
    return WalkForward(
        context, plan, splits, trials, [&](double share) { bar.show(share); },
        noted.others(plan.distinct_of(trials)));
  }();
  // Its winners show where the best of the space lies, as a search of all the candles would.
  BestByLuck luck = noted.first_luck();
  luck.include(walk.own_luck);
  noted.finish(luck);
  if (std::ranges::none_of(walk.steps, &Leader::exists, &WalkStep::winner)) {
    throw std::runtime_error(describe_failures(walk.trials_made, walk.failures));
  }
  if (walk.backend.wanted_gpu) spdlog::warn("{}", walk.backend.fallback_reason);

  Json json = experiment.json(walk.backend);
  for (std::size_t window = 0; window < splits.size(); ++window) {
    const Leader& winner = walk.steps[window].winner;
    if (winner.exists())
      experiment.warn_of(winner.trial.params, context.job(splits[window].test), json);
  }
  const Json edge = edge_json(experiment.market(), walk.edge);
  Chapter benchmark = benchmark_chapter(edge.at("benchmark"), "tests");
  benchmark.charts.push_back(
      benchmark_svg(walk.edge.benchmark, "Out of sample", context.terms.cash));
  Document document{fmt::format("A walk-forward of {}", context.strategy.module->name),
                    experiment.facts(walk.backend, fixed_params(plan, context.strategy)),
                    {walk_forward_chapter(context, walk), benchmark,
                     verdict_chapter(walk.verdict.json(), "The search")}};
  json.at("warnings").get_to(document.warnings);
  std::ranges::move(plan_facts(plan), std::back_inserter(document.facts));
  document.facts.push_back({"Windows", describe_windows(context, windowing.scheme, splits)});
  document.facts.push_back(noted.fact());
  document.facts.push_back({"Digest", walk.digest});
  write_output(options.out,
               [&](std::ostream& out) { write_equity_csv(out, experiment.market(), walk); });
  write_output(options.report, [&](std::ostream& out) { document.write_page(out); });

  json.update({{"scheme", name_of(windowing.scheme)}, {"settings", plan.settings.json()}});
  json.update(walk_forward_json(context, walk));
  json.update(edge);
  Printout{std::move(json), document.text()}.print(options.trading.json);
}

}  // namespace

void declare_walkforward(Command& command) {
  auto& options = command.options<WalkforwardOptions>();
  Windowing& windowing = options.windowing;
  options.declare(command);
  options.search.declare(
      command, fmt::format("For each window (default {}, or all of a grid)", default_trials));
  command.text({"--train", "LENGTH", "What each search sees, such as 365d (default: three tests)"},
               [&](const auto& text) { windowing.train = duration_of(text); });
  command.text(
      {"--test", "LENGTH", "How long each winner trades (default: an eighth of the candles)"},
      [&](const auto& text) { windowing.test = duration_of(text); });
  command.text(
      {"--embargo", "LENGTH",
       "Left out between a search and its test, or 0 (default: a hundredth of the candles)"},
      [&](const auto& text) { windowing.embargo = text == "0" ? 0 : duration_of(text); });
  command.toggle("--anchored", "Start every search at the first candle", options.anchored);
  command.text({"--kfold", "N", "Cross-validate on so many purged folds instead"},
               [&](const auto& text) {
                 windowing.scheme = Scheme::kfold;
                 windowing.kfolds = static_cast<std::size_t>(number_in(folds_range, text));
               });
  command.text({"--out", "FILE.csv", "Write the stitched equity there"},
               [&](const auto& path) { options.out = path; });
  command.text({"--report", "FILE.html", "Write a page with its chart there"},
               [&](const auto& path) { options.report = path; });
  command.text(
      {"--policy", "FILE.toml",
       "Adapt as a daemon with that file's [adapt] and [feedback] would, in place of windows"},
      [&](const auto& path) { options.policy = path; });
  command.text({"--trades", "FILE.csv", "With --policy, write the closed trades there"},
               [&](const auto& path) { options.trades = path; });
  command.run([&options, flags = command] {
    if (options.policy.empty()) {
      walk_forward(options);
    } else {
      follow_policy(options, flags.given());
    }
  });
}

}  // namespace lockstep
