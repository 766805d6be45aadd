#include "backtest/sweep.hpp"

#include <algorithm>
#include <iostream>

#include <fmt/core.h>

#include "backtest/backtest.hpp"
#include "backtest/grid.hpp"
#include "backtest/output.hpp"
#include "base/json.hpp"
#include "cli/experiment.hpp"
#include "cli/output_file.hpp"
#include "cli/progress_bar.hpp"

namespace lockstep {
namespace {

struct Options : ExperimentFlags {
  std::vector<Axis> axes;
  const MetricField* objective = &metric_named("total_return");
  std::filesystem::path out;
};

void print_best(const Options& options, const ParamSets& sets, const SweepResult& result) {
  constexpr std::size_t shown = 10;
  std::vector<const MetricField*> fields{options.objective};
  for (const char* name : {"total_return", "max_drawdown", "sharpe", "trades"}) {
    if (name != options.objective->name) fields.push_back(&metric_named(name));
  }
  std::cout << fmt::format("\nBest by {}:\n", options.objective->name);
  for (const Axis& axis : options.axes) {
    std::cout << fmt::format("{:>9}", options.trading.strategy.module->params[axis.param].name);
  }
  for (const MetricField* field : fields) std::cout << fmt::format(" {:>13}", field->name);
  for (const std::size_t set : best_sets(result, *options.objective, shown)) {
    std::cout << '\n';
    for (const Axis& axis : options.axes) std::cout << fmt::format("{:>9}", sets[set][axis.param]);
    for (const MetricField* field : fields) {
      std::cout << fmt::format(
          " {:>13}", describe_metric(*field, result.metrics[set], options.trading.terms.cash));
    }
  }
  std::cout << fmt::format("\n\nDigest    {}\n", result.digest);
}

void run(const Options& options) {
  check_output(options.out, options.files());
  const StrategyModule& strategy = *options.trading.strategy.module;
  const ParamSets sets = expand_grid(options.trading.strategy, options.axes);
  const Experiment experiment(options);
  std::size_t warmup = 0;
  for (std::size_t set = 0; set < sets.size(); ++set) {
    warmup = std::max(warmup,
                      strategy.stepper.warmup(sets[set].data(), experiment.market().timeframe()));
  }
  experiment.check_warmup(warmup);

  const SweepResult result = [&] {
    ProgressBar bar(fmt::format("sweeping {} sets", sets.size()));
    return sweep(strategy, sets, experiment.job(), options.trading.compute,
                 {.on_progress = [&](std::size_t done) {
                   bar.show(static_cast<double>(done) / static_cast<double>(sets.size()));
                 }});
  }();
  write_output(options.out,
               [&](std::ostream& out) { write_sweep_csv(out, strategy, sets, result); });

  if (options.trading.json) {
    const std::size_t best = best_sets(result, *options.objective, 1).front();
    Json json = experiment.json(result.backend);
    json.update({{"sets", sets.size()},
                 {"seconds", result.seconds},
                 {"objective", options.objective->name},
                 {"best", set_json(strategy, sets, result, best)},
                 {"digest", result.digest}});
    std::cout << to_text(json, 2) << '\n';
    return;
  }
  Json fixed = params_json(strategy, options.trading.strategy.params);
  for (const Axis& axis : options.axes) fixed.erase(strategy.params[axis.param].name);
  const auto evaluations = static_cast<double>(sets.size() * traded_candles(experiment.job()));
  std::cout << experiment.describe(result.backend, fixed)
            << fmt::format("Sweep     {} sets in {:.3f} s, {:.0f} million candles a second\n",
                           sets.size(), result.seconds, evaluations / result.seconds / 1e6);
  print_best(options, sets, result);
}

}  // namespace

void declare_sweep(Command& command) {
  auto& options = command.options<Options>();
  options.declare(command);
  command.text({.name = "--grid",
                .value = "NAME=FIRST:LAST[:STEP]",
                .help = "A parameter's values, both ends included",
                .repeatable = true,
                .required = true},
               [&](const auto& text) {
                 options.axes.push_back(parse_axis(*options.trading.strategy.module, text));
               });
  command.text({"--objective", "METRIC", "What the best set is best at (default total_return)"},
               [&](const auto& name) { options.objective = &metric_named(name); });
  command.text({"--out", "FILE.csv", "Write every set and its metrics there"},
               [&](const auto& path) { options.out = path; });
  command.run([&] { run(options); });
}

}  // namespace lockstep
