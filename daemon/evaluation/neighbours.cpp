#include "daemon/evaluation/neighbours.hpp"

#include <algorithm>
#include <cmath>

#include "backtest/report/output.hpp"
#include "backtest/run/grid.hpp"
#include "daemon/inputs/bar_enricher.hpp"

namespace lockstep {
namespace {

bool have_same_figures(const Metrics& one, const Metrics& other) {
  return std::ranges::all_of(metric_fields, [&](const MetricField& field) {
    const double figure = one.*field.value;
    return figure == other.*field.value || (std::isnan(figure) && std::isnan(other.*field.value));
  });
}

}  // namespace

NeighbourRanking no_ranking(const StrategyChoice& strategy, Compute compute) {
  compute.must_finish = true;
  return {choose_backend(*strategy.module, compute, neighbourhood(strategy).size())};
}

NeighbourRanking rank_neighbours(JournalReader& journal, const Epoch& epoch, Millis end,
                                 const EvaluationConfig& config, DecisionCheck& decisions,
                                 const std::stop_token& stop) {
  constexpr std::size_t candles_backtested = 1'000'000;
  const Settings& settings = epoch.settings;
  const StrategyModule& strategy = *settings.strategy.module;
  const Millis longest =
      settings.timeframe * static_cast<Millis>(candles_backtested / settings.pairs.size());
  // Each evaluation pays for this, with every set, and a rank needs no more than a good estimate.
  const Millis warmup =
      std::min({epoch.warmup, longest,
                std::max(longest / 4, takeover_warmup(settings.strategy, settings.timeframe))});
  const Millis from =
      std::max({journal.trading_start().value_or(0), journal.pruned_before() + warmup,
                end - std::clamp(config.window, settings.timeframe, longest)});

  const Market market = enriched_market(journal, settings, from - warmup, end);
  const std::size_t first = market.row_from(from);
  const ParamSets sets = neighbourhood(settings.strategy);
  Compute compute = config.compute;
  compute.must_finish = true;
  // Every pair may be new, with no candle in the window.
  if (first == market.rows()) return no_ranking(settings.strategy, compute);
  const MetricField& objective = metric_named("total_return");
  const Job job = market.job(settings.terms, first, market.rows());
  const SweepResult swept = sweep(strategy, sets, job, compute, objective, {.stop = stop});
  const Metrics alone =
      derive_metrics(run_set({.kernel = &strategy.scalar}, job, sets[0]).summary, job);
  if (!have_same_figures(alone, swept.metrics.front())) {
    decisions.note_mismatch(
        "a backtest of the live parameters, whose figures depend on the back end");
  }

  Json table{{"from", format_time(market.time(first))},
             {"objective", objective.name},
             {"sets", sets.size()},
             {"rank", rank_of(swept, objective, 0)},
             {"live", set_json(strategy, sets, swept, 0)},
             {"best", set_json(strategy, sets, swept, best_sets(swept, objective, 1).front())}};
  return {swept.backend, swept.digest, std::move(table)};
}

}  // namespace lockstep
