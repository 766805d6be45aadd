#include "cli/sweep.hpp"

#include <algorithm>

#include <fmt/format.h>
#include <spdlog/spdlog.h>

#include "backtest/output.hpp"
#include "cli/manifest.hpp"
#include "cli/output_file.hpp"
#include "cli/progress_bar.hpp"
#include "cli/recorded.hpp"

namespace lockstep {
namespace {

struct Options : ExperimentFlags {
  SweepPlan plan;
  std::filesystem::path out;
};

std::string describe_best(const TradingFlags& trading, const SweepPlan& plan, const ParamSets& sets,
                          const SweepResult& result) {
  constexpr std::size_t shown = 10;
  std::vector<const MetricField*> fields{plan.objective};
  for (const std::string& name : headline_names({})) {
    if (name != plan.objective->name) fields.push_back(&metric_named(name));
  }
  TextRows rows(1);
  for (const Axis& axis : plan.axes) {
    rows[0].emplace_back(trading.strategy.module->params[axis.param].name);
  }
  for (const MetricField* field : fields) rows[0].emplace_back(field->name);
  for (const std::size_t set : best_sets(result, *plan.objective, shown)) {
    auto& cells = rows.emplace_back();
    for (const Axis& axis : plan.axes) cells.push_back(fmt::to_string(sets[set][axis.param]));
    for (const MetricField* field : fields) {
      cells.push_back(
          describe_figure(result.metrics[set].*field->value, field->unit, trading.terms.cash));
    }
  }
  return fmt::format("Best by {}:\n{}", plan.objective->name, describe_table(rows));
}

std::vector<Fact> facts_of(const Experiment& experiment, const StrategyChoice& strategy,
                           const SweepPlan& plan, const SweepResult& result) {
  Json fixed = params_json(*strategy.module, strategy.params);
  for (const Axis& axis : plan.axes) fixed.erase(strategy.module->params[axis.param].name);
  const std::size_t sets = result.metrics.size();
  const auto evaluations = static_cast<double>(sets * traded_candles(experiment.job()));
  std::vector<Fact> facts = experiment.facts(result.backend, fixed);
  facts.push_back({"Sweep", fmt::format("{} sets in {:.3f} s, {:.0f} million candles a second",
                                        sets, result.seconds, evaluations / result.seconds / 1e6)});
  facts.push_back({"Digest", result.digest});
  return facts;
}

}  // namespace

void SweepPlan::add_grid(const StrategyModule& strategy, const std::string& text) {
  axes.push_back(parse_axis(strategy, text));
  grids.push_back(text);
}

SweepPlan SweepPlan::recorded(const Json& manifest, const StrategyModule& strategy) {
  SweepPlan plan;
  read_key(manifest, "grid", [&](const std::vector<std::string>& texts) {
    for (const std::string& text : texts) plan.add_grid(strategy, text);
  });
  read_key(manifest, "objective",
           [&](const std::string& name) { plan.objective = &metric_named(name); });
  return plan;
}

Printout run_sweep(const ExperimentFlags& flags, const SweepPlan& plan,
                   const std::filesystem::path& out_file) {
  check_output(out_file, flags.files());
  const StrategyModule& strategy = *flags.trading.strategy.module;
  const ParamSets sets = expand_grid(flags.trading.strategy, plan.axes);
  const Experiment experiment(flags);
  std::size_t warmup = 0;
  for (std::size_t set = 0; set < sets.size(); ++set) {
    warmup = std::max(warmup,
                      strategy.stepper.warmup(sets[set].data(), experiment.market().timeframe()));
  }
  experiment.check_warmup(warmup);
  Json manifest = manifest_json("sweep", flags);
  manifest.update({{"grid", plan.grids}, {"objective", plan.objective->name}});

  const SweepResult result = [&] {
    ProgressBar bar(fmt::format("sweeping {} sets", sets.size()));
    return sweep(strategy, sets, experiment.job(), flags.trading.compute, *plan.objective,
                 {.on_progress = [&](std::size_t done) {
                   bar.show(static_cast<double>(done) / static_cast<double>(sets.size()));
                 }});
  }();
  if (result.backend.wanted_gpu) spdlog::warn("{}", result.backend.fallback_reason);
  write_output(out_file, [&](std::ostream& out) { write_sweep_csv(out, strategy, sets, result); });

  const std::size_t best = best_sets(result, *plan.objective, 1).front();
  Json json = experiment.json(result.backend);
  json.update({{"sets", sets.size()},
               {"seconds", result.seconds},
               {"objective", plan.objective->name},
               {"best", set_json(strategy, sets, result, best)},
               {"digest", result.digest},
               {"manifest", manifest}});
  return {std::move(json),
          describe_facts(facts_of(experiment, flags.trading.strategy, plan, result)) + '\n' +
              describe_best(flags.trading, plan, sets, result)};
}

void declare_sweep(Command& command) {
  auto& options = command.options<Options>();
  options.declare(command);
  command.text(
      {.name = "--grid",
       .value = "NAME=FIRST:LAST[:STEP]",
       .help = "A parameter's values, both ends included",
       .repeatable = true,
       .required = true},
      [&](const auto& text) { options.plan.add_grid(*options.trading.strategy.module, text); });
  command.text({"--objective", "METRIC", "What the best set is best at (default total_return)"},
               [&](const auto& name) { options.plan.objective = &metric_named(name); });
  command.text({"--out", "FILE.csv", "Write every set and its metrics there"},
               [&](const auto& path) { options.out = path; });
  command.run([&] { run_sweep(options, options.plan, options.out).print(options.trading.json); });
}

}  // namespace lockstep
