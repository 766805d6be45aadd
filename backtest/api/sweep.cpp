
#include <algorithm>

#include <fmt/format.h>

#include "backtest/api.hpp"
#include "backtest/api/experiment.hpp"
#include "backtest/record/manifest.hpp"
#include "backtest/record/noted_search.hpp"
#include "backtest/report/output.hpp"
#include "base/option_name.hpp"
#include "base/system/output_file.hpp"
#include "base/system/progress_bar.hpp"
#include "base/time/stopwatch.hpp"

namespace lockstep {
namespace {

/// Which parameters vary between the sets, and what the best set is best at.
struct SweepPlan {
  std::vector<Axis> axes;
  const MetricField* objective;
};

std::string describe_best(const TradingRequest& trading, const SweepPlan& plan,
                          const ParamSets& sets, const SweepResult& result) {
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
    for (const Axis& axis : plan.axes)
      cells.push_back(
          value_text(trading.strategy.module->params[axis.param], sets[set][axis.param]));
    for (const MetricField* field : fields) {
      cells.push_back(
          describe_figure(result.metrics[set].*field->value, field->unit, trading.account.cash));
    }
  }
  return fmt::format("Best by {}:\n{}", plan.objective->name, describe_table(rows));
}

std::vector<Fact> sweep_facts(const Experiment& experiment, const StrategyChoice& strategy,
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

SweepResult compute_sweep(const Experiment& experiment, const SweepPlan& plan,
                          const ParamSets& sets, const BacktestContext& context,
                          const RemoteEvaluator& remote) {
  if (remote) {
    const Stopwatch running;
    SweepResult result;
    result.metrics = remote(context, result.backend, sets, {experiment.rows()});
    result.seconds = running.seconds();
    result.digest = digest_of(result.metrics);
    return result;
  }
  ProgressBar bar(fmt::format("sweeping {} sets", sets.size()));
  const auto show = [&](std::size_t done) {
    bar.show(static_cast<double>(done) / static_cast<double>(sets.size()));
  };
  return sweep(*context.strategy.module, sets, experiment.job(), context.compute, *plan.objective,
               {.on_progress = show, .stop = context.stop});
}

SweepOutcome sweep_sets(const Experiment& experiment, const SweepPlan& plan, ParamSets sets,
                        const RunHooks& hooks) {
  const TradingRequest& trading = experiment.trading();
  const StrategyModule& strategy = *trading.strategy.module;
  std::size_t warmup = 0;
  for (std::size_t set = 0; set < sets.size(); ++set) {
    warmup = std::max(warmup,
                      strategy.stepper.warmup(sets[set].data(), experiment.market().timeframe()));
  }
  Warnings warnings = experiment.check_warmup(warmup);
  const BacktestContext context = experiment.context(hooks.listen());
  SweepResult result = compute_sweep(experiment, plan, sets, context, hooks.remote);
  warn_of_fallback(result.backend);
  note_sweep(trading, context, experiment.rows(), sets, result.digest);

  const std::size_t best = best_sets(result, *plan.objective, 1).front();
  const bool all_are_ruined = result.metrics[best].is_ruined();
  if (all_are_ruined) {
    add_warning(warnings, "every set ruined the account, so none is best");
  } else {
    experiment.warn_of(sets[best], experiment.job(), warnings);
  }
  Json json = experiment.json(result.backend, warnings);
  json.update({{"params", params_json(strategy, trading.strategy.params)},
               {"sets", sets.size()},
               {"seconds", result.seconds},
               {"objective", plan.objective->name},
               {"best", all_are_ruined ? Json() : set_json(strategy, sets, result, best)},
               {"digest", result.digest}});
  std::string text = describe_facts(sweep_facts(experiment, trading.strategy, plan, result)) +
                     '\n' + describe_best(trading, plan, sets, result);
  return {{std::move(json), std::move(text), result.digest},
          std::move(sets),
          std::move(result.metrics)};
}

}  // namespace

SweepOutcome run_sweep(SweepRequest request, const RunHooks& hooks) {
  request.resolve();
  check_output(request.out, request.files());
  const StrategyModule& strategy = *request.trading.strategy.module;
  for (const Axis& axis : request.axes) {
    const char* const name = strategy.params[axis.param].name;
    if (request.trading.fixed.contains(name))
      throw InputError("{} is both in {} and in {}; keep one", name, "set"_option, "grid"_option);
  }
  const SweepPlan plan{request.axes, request.ranking.objective};
  ParamSets sets = expand_grid(request.trading.strategy, plan.axes);
  const Experiment experiment(request);
  Json manifest = manifest_json("sweep", request);
  manifest.update({{"grid", request.grids}, {"objective", plan.objective->name}});

  SweepOutcome outcome = sweep_sets(experiment, plan, std::move(sets), hooks);
  outcome.report.json["manifest"] = std::move(manifest);
  write_output(request.out, [&](std::ostream& out) {
    write_sweep_csv(out, strategy, outcome.sets, outcome.metrics);
  });
  return outcome;
}

Backtester::Backtester(ExperimentRequest request) {
  request.resolve();
  experiment_ = std::make_shared<const Experiment>(request);
}

const StrategyChoice& Backtester::strategy() const { return experiment_->trading().strategy; }

SweepOutcome Backtester::evaluate(const BatchRequest& batch, const RunHooks& hooks) const {
  if (batch.count == 0) throw InputError("the batch is empty; give at least one parameter set");
  const StrategyChoice& base = strategy();
  SweepPlan plan{.objective = batch.ranking.objective};
  for (const std::string& name : batch.names)
    plan.axes.push_back({param_index(*base.module, name)});
  ParamSets sets{.params = base.params.size(), .empty_sets = batch.count};
  for (std::size_t set = 0; set < batch.count; ++set) {
    sets.add(base.params);
    for (std::size_t place = 0; place < plan.axes.size(); ++place) {
      const double value = batch.values.at(set * plan.axes.size() + place);
      const std::size_t param = plan.axes[place].param;
      check_param(base.module->params[param], value);
      sets.values[set * sets.params + param] = value;
    }
  }
  return sweep_sets(*experiment_, plan, std::move(sets), hooks);
}

}  // namespace lockstep
