#include "daemon/adapt/round_errand.hpp"

#include "backtest/adapt/round.hpp"
#include "base/json.hpp"
#include "daemon/briefing.hpp"
#include "daemon/evaluation/calibration.hpp"
#include "daemon/workers/members.hpp"
#include "daemon/workers/worker.hpp"

namespace lockstep {

std::string hold_round_in_worker(const RoundErrand& errand, const std::stop_token& stop) {
  const auto ask = [&](Worker& worker, const Compute& compute) {
    return worker.ask(Errand::round, errand.state_folder.string(), errand.time, errand.policy,
                      to_text(settings_json(errand.settings)), errand.configured, compute,
                      errand.calibrates);
  };
  return sweep_in_worker(*errand.settings.strategy.module, errand.compute, stop, ask)
      .take<std::string>();
}

std::string serve_round(const StrategyModule& strategy, Unpacker& request) {
  const auto folder = request.take<std::string>();
  const auto time = request.take<Millis>();
  const auto policy = request.take<Policy>();
  Settings settings = settings_from_json(Json::parse(request.take<std::string>()), folder);
  settings.strategy.module = &strategy;
  settings.pair_list.weights.clear();
  const StrategyChoice configured{&strategy, request.take<std::vector<double>>()};
  const auto compute = request.take<Compute>();

  JournalReader journal(folder);
  Calibrator costs(journal, settings.timeframe,
                   request.take<bool>() && can_measure_costs(settings));
  settings.terms = costs.terms_at(settings.terms, time);
  const Testbed testbed{configured, nullptr, settings.terms, compute};
  const History history{
      journal.first_candle().value_or(time), settings.timeframe,
      [&](Millis from, Millis to) { return briefed_market(journal, settings, from, to); }};
  return packed(to_text(Round(policy, testbed, settings.strategy, history, time).json()));
}

}  // namespace lockstep
