
#include "backtest/api.hpp"
#include "backtest/api/search_plan.hpp"
#include "backtest/record/noted_search.hpp"
#include "backtest/report/luck_report.hpp"
#include "backtest/validation/survey.hpp"
#include "base/option_name.hpp"
#include "base/system/output_file.hpp"
#include "base/system/progress_bar.hpp"

namespace lockstep {
namespace {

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

/// Tells this walk-forward from another of the same plan and candles, in the record of searches.
std::string windows_text(const BacktestContext& context, std::span<const Split> splits,
                         std::size_t trials) {
  Json windows = Json::array({trials});
  for (const Split& split : splits) {
    for (const RowRange& range : split.train) windows.push_back(range_json(context, range));
    windows.push_back(range_json(context, split.test));
  }
  return to_text(windows);
}

}  // namespace

WalkForwardOutcome run_walk_forward(WalkForwardRequest request, const RunHooks& hooks) {
  request.resolve();
  Windowing windowing = request.windowing;
  if (windowing.scheme == Scheme::kfold &&
      (request.anchored || windowing.train || windowing.test)) {
    throw InputError("{} sets the windows; leave out {}, {} and {}", "kfold"_option, "train"_option,
                     "test"_option, "anchored"_option);
  }
  if (request.anchored) windowing.scheme = Scheme::anchored;
  check_outputs(std::array{request.out, request.report}, request.files());
  const StudyPlan plan = plan_search(request.search, request, default_window_trials);
  const Experiment experiment(request);
  const BacktestContext context = experiment.context(hooks.listen());
  Warnings warnings = check_warmup(experiment, plan);
  const std::vector<Split> splits = make_splits(experiment.market(), experiment.rows(), windowing);
  const std::size_t trials = trials_for(request.search, plan, default_window_trials);
  NotedSearch noted("walkforward", request.trading, context, plan, experiment.rows(), {},
                    plan.distinct_of(trials), windows_text(context, splits, trials));
  const WalkForward walk = [&] {
    ProgressBar bar(fmt::format("{} windows", splits.size()));
    return WalkForward(
        context, plan, splits, trials, [&](double share) { bar.show(share); },
        noted.others(plan.distinct_of(trials)));
  }();
  // The windows' winners show where the best of the space lies, as a search of all the candles
  // would.
  BestByLuck luck = noted.first_luck();
  luck.include(walk.own_luck);
  noted.finish(luck);
  if (std::ranges::none_of(walk.steps, &Leader::exists, &WalkStep::winner)) {
    throw std::runtime_error(describe_failures(walk.trials_made, walk.failures));
  }
  warn_of_fallback(walk.backend);

  for (std::size_t window = 0; window < splits.size(); ++window) {
    const Leader& winner = walk.steps[window].winner;
    if (winner.exists())
      experiment.warn_of(winner.trial.params, context.job(splits[window].test), warnings);
  }
  const Json edge = edge_json(experiment.market(), walk.edge);
  Chapter benchmark = benchmark_chapter(edge.at("benchmark"), "tests");
  benchmark.charts.push_back(
      benchmark_svg(walk.edge.benchmark, "Out of sample", context.terms.cash));
  Document document{fmt::format("A walk-forward of {}", context.strategy.module->name),
                    experiment.facts(walk.backend, fixed_params(plan, context.strategy)),
                    {walk_forward_chapter(context, walk), benchmark,
                     verdict_chapter(walk.verdict.json(), "The search")}};
  document.warnings = warnings;
  std::ranges::move(plan_facts(plan), std::back_inserter(document.facts));
  document.facts.push_back({"Windows", describe_windows(context, windowing.scheme, splits)});
  document.facts.push_back(noted.fact());
  document.facts.push_back({"Digest", walk.digest});
  write_output(request.out,
               [&](std::ostream& out) { write_equity_csv(out, experiment.market(), walk); });
  write_output(request.report, [&](std::ostream& out) { document.write_page(out); });

  Json json = experiment.json(walk.backend, warnings);
  json.update({{"scheme", name_of(windowing.scheme)}, {"settings", plan.settings.json()}});
  json.update(walk_forward_json(context, walk));
  json.update(edge);
  std::vector<Millis> times;
  for (std::size_t row = walk.tested.first; row < walk.tested.end; ++row)
    times.push_back(experiment.market().time(row));
  return {{std::move(json), document.text(), walk.digest},
          std::move(times),
          walk.equity,
          buy_and_hold(experiment.market(), walk.tested.first, context.terms.cash).equity};
}

}  // namespace lockstep
