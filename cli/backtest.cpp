#include "cli/backtest.hpp"

#include <array>
#include <map>

#include "backtest/names.hpp"
#include "backtest/report/csv.hpp"
#include "backtest/report/html/page.hpp"
#include "backtest/report/output.hpp"
#include "cli/manifest.hpp"
#include "cli/output_file.hpp"

namespace lockstep {
namespace {

Json count_reasons(const std::vector<Trade>& trades) {
  std::map<std::string, std::size_t> counts;
  for (const char* name : enum_names<ExitReason>) counts[name] = 0;
  for (const Trade& trade : trades) ++counts[std::string(name_of(trade.reason))];
  return counts;
}

}  // namespace

Printout run_backtest(const ExperimentFlags& flags, const BacktestFiles& files,
                      const std::function<void(const Analysis&)>& on_analysis) {
  check_outputs(std::array{files.trades, files.traces, files.report}, flags.files());
  const StrategyChoice& strategy = flags.trading.strategy;
  const Experiment experiment(flags);
  experiment.check_warmup(strategy.warmup(experiment.market().timeframe()));
  const Json manifest = manifest_json("backtest", flags);

  const Analysis analysis(strategy, experiment.market(), experiment.job(),
                          backtest(strategy, experiment.job(), flags.trading.compute),
                          !files.traces.empty() || !files.report.empty());
  const BacktestResult& result = analysis.result;
  if (on_analysis) on_analysis(analysis);
  const Overview overview = overview_of(analysis);
  const Json params = params_json(*strategy.module, strategy.params);
  std::vector<Fact> facts = experiment.facts(result.backend, params);
  facts.push_back({"Digest", result.digest});

  Json json = experiment.json(result.backend);
  experiment.warn_of(result, experiment.job(), json);
  json.update({{"params", params},
               {"metrics", metrics_json(result.metrics)},
               {"exit_reasons", count_reasons(result.trades)}});
  json.update(overview_json(overview));
  json.update({{"digest", result.digest}, {"manifest", manifest}});

  write_output(files.trades, [&](std::ostream& out) { write_trades_csv(out, analysis); });
  write_output(files.traces, [&](std::ostream& out) { write_traces_csv(out, analysis); });
  write_output(files.report,
               [&](std::ostream& out) { write_page(out, json, facts, overview, analysis); });
  return {std::move(json), describe_facts(facts) + '\n' + describe_overview(overview)};
}

void BacktestFlags::declare(Command& command) {
  ExperimentFlags::declare(command);
  command.text({"--trades", "FILE.csv", "Write the trades there"},
               [this](const auto& path) { outputs.trades = path; });
  command.text({"--traces", "FILE.csv", "Write each candle's equity and traced values there"},
               [this](const auto& path) { outputs.traces = path; });
  command.text({"--report", "FILE.html", "Write a page with charts there"},
               [this](const auto& path) { outputs.report = path; });
}

void declare_backtest(Command& command) {
  auto& options = command.options<BacktestFlags>();
  options.declare(command);
  command.run([&] { run_backtest(options, options.outputs).print(options.trading.json); });
}

}  // namespace lockstep
