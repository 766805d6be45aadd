

#include "backtest/api.hpp"
#include "backtest/api/experiment.hpp"
#include "backtest/report/luck_report.hpp"
#include "backtest/report/output.hpp"
#include "base/option_name.hpp"
#include "base/system/output_file.hpp"
#include "base/system/progress_bar.hpp"

namespace lockstep {

MonteCarloOutcome run_monte_carlo(MonteCarloRequest request, const RunHooks& hooks) {
  request.resolve();
  MonteCarloSettings settings = request.settings;
  settings.seed = request.data.seed;
  if (settings.block && settings.model == PathModel::gbm)
    throw InputError("{} is for {} bootstrap; leave it out", "block"_option, "model"_option);
  if (request.has_detail())
    throw InputError("{}: random paths have no finer candles; leave it out", "detail"_option);
  check_outputs(std::array{request.out, request.report}, request.files());
  const auto kept = std::make_shared<const Experiment>(request);
  const Experiment& experiment = *kept;
  const BacktestContext context = experiment.context(hooks.listen());
  Warnings warnings =
      experiment.check_warmup(context.strategy.warmup(experiment.market().timeframe()));
  MonteCarlo result = [&] {
    ProgressBar bar(fmt::format("{} paths", settings.paths));
    return MonteCarlo(context, experiment.rows(), settings, [&](std::size_t done) {
      bar.show(static_cast<double>(done) / static_cast<double>(settings.paths));
    });
  }();
  warn_of_fallback(result.backend);

  const Json params = params_json(*context.strategy.module, context.strategy.params);
  Document document{
      fmt::format("A Monte Carlo of {}", context.strategy.module->name),
      experiment.facts(result.backend, params),
      {monte_carlo_chapter(context, experiment.rows(), result, !request.report.empty())}};
  document.facts.push_back({"Paths", fmt::format("{} in {:.2f} s, from seed {}", settings.paths,
                                                 result.seconds, settings.seed)});
  document.facts.push_back({"Digest", result.digest});
  experiment.warn_of(context.strategy.params, experiment.job(), warnings);
  document.warnings = warnings;
  write_output(request.out, [&](std::ostream& out) { write_paths_csv(out, result); });
  write_output(request.report, [&](std::ostream& out) { document.write_page(out); });

  Json json = experiment.json(result.backend, warnings);
  json["params"] = params;
  json.update(monte_carlo_json(result));
  return {
      {std::move(json), document.text(), result.digest}, std::move(result.paths), kept, settings};
}

}  // namespace lockstep
