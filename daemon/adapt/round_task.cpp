#include "daemon/adapt/round_task.hpp"

#include "backtest/adapt/round.hpp"
#include "base/json.hpp"
#include "daemon/evaluation/calibration.hpp"
#include "daemon/inputs/bar_enricher.hpp"
#include "daemon/workers/packed_types.hpp"
#include "daemon/workers/tracing.hpp"
#include "daemon/workers/worker.hpp"

namespace lockstep {
namespace {

Contestant contestant_of(const StrategyChoice& strategy) {
  return {named_params(strategy), describe_set(*strategy.module, strategy.params.data())};
}

RoundVerdict verdict_of(const Round& round) {
  const Leader& leader = round.challenger;
  return {.incumbent = contestant_of(round.incumbent),
          .challenger = leader.exists()
                            ? contestant_of({round.incumbent.module, leader.trial.params})
                            : Contestant(),
          .won = round.won,
          .reason = round.reason,
          .weights = round.weights};
}

}  // namespace

RoundRecord hold_round_in_worker(const RoundTask& task, const std::stop_token& stop) {
  const auto ask = [&](Worker& worker, const Compute& compute) {
    return worker.ask(WorkerTask::round, task.state_folder.string(), task.time, task.policy,
                      to_text(settings_json(task.settings)), task.configured, compute,
                      task.calibrates);
  };
  Unpacker reply = sweep_in_worker(*task.settings.strategy.module, task.compute, stop, ask);
  return {.time = task.time,
          .verdict = reply.take<RoundVerdict>(),
          .result = reply.take<std::string>()};
}

std::string serve_round(const StrategyModule& strategy, Unpacker& request) {
  const auto folder = request.take<std::string>();
  const auto time = request.take<Millis>();
  const auto policy = request.take<Policy>();
  Settings settings = settings_from_json(parse_json(request.take<std::string>()), folder);
  settings.strategy.module = &strategy;
  settings.pair_list.weights.clear();
  const StrategyChoice configured{&strategy, request.take<std::vector<double>>()};
  const auto compute = request.take<Compute>();

  JournalReader journal(folder);
  Calibrator costs(journal, settings.timeframe,
                   request.take<bool>() && can_measure_costs(settings));
  settings.terms = costs.terms_at(settings.terms, time);
  const BacktestContext context{configured, nullptr, settings.terms, compute};
  const History history{
      journal.first_candle().value_or(time), settings.timeframe,
      [&](Millis from, Millis to) { return enriched_market(journal, settings, from, to); }};
  const Round round(policy, context, settings.strategy, history, time);
  return packed(verdict_of(round), to_text(round.json()));
}

}  // namespace lockstep
