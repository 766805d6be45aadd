#include "cli/montecarlo.hpp"

#include <spdlog/spdlog.h>

#include "backtest/report/luck_report.hpp"
#include "backtest/report/output.hpp"
#include "cli/output_file.hpp"
#include "cli/progress_bar.hpp"

namespace lockstep {

Printout run_monte_carlo(const MonteCarloFlags& options, const std::stop_token& stop,
                         std::vector<Metrics>* paths) {
  MonteCarloSettings settings = options.settings;
  settings.seed = options.data.seed;
  if (settings.block && settings.model == PathModel::gbm)
    throw InputError("--block is for --model bootstrap; leave it out");
  if (!options.detail_files.empty())
    throw InputError("--detail: random paths have no finer candles; leave it out");
  check_outputs(std::array{options.out, options.report}, options.files());
  const Experiment experiment(options);
  const BacktestContext context = experiment.context(stop);
  experiment.check_warmup(context.strategy.warmup(experiment.market().timeframe()));
  const MonteCarlo result = [&] {
    ProgressBar bar(fmt::format("{} paths", settings.paths));
    return MonteCarlo(context, experiment.rows(), settings, [&](std::size_t done) {
      bar.show(static_cast<double>(done) / static_cast<double>(settings.paths));
    });
  }();
  if (result.backend.wanted_gpu) spdlog::warn("{}", result.backend.fallback_reason);

  const Json params = params_json(*context.strategy.module, context.strategy.params);
  Document document{
      fmt::format("A Monte Carlo of {}", context.strategy.module->name),
      experiment.facts(result.backend, params),
      {monte_carlo_chapter(context, experiment.rows(), result, !options.report.empty())}};
  document.facts.push_back({"Paths", fmt::format("{} in {:.2f} s, from seed {}", settings.paths,
                                                 result.seconds, settings.seed)});
  document.facts.push_back({"Digest", result.digest});
  Json json = experiment.json(result.backend);
  experiment.warn_of(context.strategy.params, experiment.job(), json);
  json.at("warnings").get_to(document.warnings);
  write_output(options.out, [&](std::ostream& out) { write_paths_csv(out, result); });
  write_output(options.report, [&](std::ostream& out) { document.write_page(out); });

  json["params"] = params;
  json.update(monte_carlo_json(result));
  if (paths != nullptr) *paths = result.paths;
  return {std::move(json), document.text()};
}

void MonteCarloFlags::declare(Command& command) {
  ExperimentFlags::declare(command);
  command.text(
      {"--model", "NAME",
       "bootstrap (default): blocks of the real candles; or gbm: geometric Brownian motion"},
      [&](const auto& name) { settings.model = from_name<PathModel>(name); });
  command.number(paths_range, "How many paths",
                 [&](double count) { settings.paths = static_cast<std::size_t>(count); });
  command.text(
      {"--block", "X", "The mean length of a block, in candles (default: estimated)"},
      [&](const auto& text) { settings.block = number_in(float_param("block", 1, 1, 1e9), text); });
  command.number(ruin_range, "The drawdown that counts as ruin",
                 [&](double share) { settings.ruin = share; });
  command.text({"--out", "FILE.csv", "Write each path's metrics there"},
               [&](const auto& path) { out = path; });
  command.text({"--report", "FILE.html", "Write a page with the fan of equity there"},
               [&](const auto& path) { report = path; });
}

void declare_montecarlo(Command& command) {
  auto& options = command.options<MonteCarloFlags>();
  options.declare(command);
  command.run([&] { run_monte_carlo(options).print(options.trading.json); });
}

}  // namespace lockstep
