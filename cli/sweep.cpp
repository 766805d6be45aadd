#include "cli/sweep.hpp"

#include <algorithm>

#include <fmt/format.h>
#include <spdlog/spdlog.h>

#include "backtest/report/output.hpp"
#include "base/time/stopwatch.hpp"
#include "cli/manifest.hpp"
#include "cli/noted_search.hpp"
#include "cli/output_file.hpp"
#include "cli/progress_bar.hpp"
#include "cli/recorded.hpp"

namespace lockstep {
namespace {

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
    if (result.metrics[set].is_ruined()) break;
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

SweepResult compute(const Experiment& experiment, const SweepPlan& plan, const ParamSets& sets,
                    const SweepHooks& hooks) {
  const BacktestContext context = experiment.context(hooks.stop);
  if (hooks.remote) {
    const Stopwatch running;
    SweepResult result;
    result.metrics = hooks.remote(context, result.backend, sets, {experiment.rows()});
    result.seconds = running.seconds();
    result.digest = digest_of(result.metrics);
    return result;
  }
  ProgressBar bar(fmt::format("sweeping {} sets", sets.size()));
  const auto show = [&](std::size_t done) {
    bar.show(static_cast<double>(done) / static_cast<double>(sets.size()));
  };
  return sweep(*context.strategy.module, sets, experiment.job(), context.compute, *plan.objective,
               {.on_progress = show, .stop = hooks.stop});
}

}  // namespace

void SweepPlan::declare_objective(Command& command) {
  command.text({"--objective", "METRIC", "What the best set is best at (default total_return)"},
               [this](const auto& name) { objective = &metric_named(name); });
}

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

SweepOutcome sweep_sets(const Experiment& experiment, const TradingFlags& trading,
                        const SweepPlan& plan, ParamSets sets, const SweepHooks& hooks) {
  const StrategyModule& strategy = *trading.strategy.module;
  std::size_t warmup = 0;
  for (std::size_t set = 0; set < sets.size(); ++set) {
    warmup = std::max(warmup,
                      strategy.stepper.warmup(sets[set].data(), experiment.market().timeframe()));
  }
  experiment.check_warmup(warmup);
  SweepResult result = compute(experiment, plan, sets, hooks);
  if (result.backend.wanted_gpu) spdlog::warn("{}", result.backend.fallback_reason);
  note_sweep(trading, experiment.context(hooks.stop), experiment.rows(), sets, result.digest);

  const std::size_t best = best_sets(result, *plan.objective, 1).front();
  Json json = experiment.json(result.backend);
  const bool all_are_ruined = result.metrics[best].is_ruined();
  if (all_are_ruined) {
    constexpr const char* no_best = "every set ruined the account, so none is best";
    spdlog::warn(no_best);
    json["warnings"].push_back(no_best);
  } else {
    experiment.warn_of(sets[best], experiment.job(), json);
  }
  json.update({{"params", params_json(strategy, trading.strategy.params)},
               {"sets", sets.size()},
               {"seconds", result.seconds},
               {"objective", plan.objective->name},
               {"best", all_are_ruined ? Json() : set_json(strategy, sets, result, best)},
               {"digest", result.digest}});
  std::string text = describe_facts(facts_of(experiment, trading.strategy, plan, result)) + '\n' +
                     describe_best(trading, plan, sets, result);
  return {{std::move(json), std::move(text)}, std::move(sets), std::move(result.metrics)};
}

SweepOutcome run_sweep(const ExperimentFlags& flags, const SweepPlan& plan,
                       const std::filesystem::path& out_file, const SweepHooks& hooks) {
  check_output(out_file, flags.files());
  const StrategyModule& strategy = *flags.trading.strategy.module;
  for (const Axis& axis : plan.axes) {
    const char* const name = strategy.params[axis.param].name;
    if (flags.trading.fixed.contains(name))
      throw InputError("{} is both in --set and in --grid; keep one", name);
  }
  ParamSets sets = expand_grid(flags.trading.strategy, plan.axes);
  const Experiment experiment(flags);
  Json manifest = manifest_json("sweep", flags);
  manifest.update({{"grid", plan.grids}, {"objective", plan.objective->name}});

  SweepOutcome outcome = sweep_sets(experiment, flags.trading, plan, std::move(sets), hooks);
  outcome.printout.json["manifest"] = std::move(manifest);
  write_output(out_file, [&](std::ostream& out) {
    write_sweep_csv(out, strategy, outcome.sets, outcome.metrics);
  });
  return outcome;
}

void SweepFlags::declare(Command& command) {
  ExperimentFlags::declare(command);
  command.text({.name = "--grid",
                .value = "NAME=FIRST:LAST[:STEP]",
                .help = "A parameter's values, both ends included; or a list, as in fast=5,8,13",
                .repeatable = true,
                .required = true},
               [this](const auto& text) { plan.add_grid(*trading.strategy.module, text); });
  plan.declare_objective(command);
  command.text({"--out", "FILE.csv", "Write every set and its metrics there"},
               [this](const auto& path) { out = path; });
}

void declare_sweep(Command& command) {
  auto& options = command.options<SweepFlags>();
  options.declare(command);
  command.run(
      [&] { run_sweep(options, options.plan, options.out).printout.print(options.trading.json); });
}

}  // namespace lockstep
