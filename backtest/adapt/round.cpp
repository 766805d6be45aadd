#include "backtest/adapt/round.hpp"

#include <algorithm>

#include "backtest/market/cost_file.hpp"
#include "backtest/market/inputs.hpp"
#include "backtest/report/output.hpp"
#include "backtest/search/optimiser.hpp"
#include "base/json.hpp"

namespace lockstep {

Round::Round(const Policy& policy, BacktestContext setting, StrategyChoice in_force,
             const History& history, Millis at)
    : time(at), terms(setting.terms), incumbent(std::move(in_force)), reason("no search was made") {
  if (policy.can_search(time, history.first) && !policy.ranges(setting.strategy).empty()) {
    challenge(policy, setting, history);
  }
  if (policy.can_weigh(time, history.first)) {
    weigh_pairs(policy.feedback, std::move(setting), history);
  }
}

Millis Round::warm_from(const StrategyChoice& strategy, const History& history,
                        Millis start) const {
  return start - find_warmup(strategy, terms, history, start);
}

void Round::challenge(const Policy& policy, BacktestContext context, const History& history) {
  const StudyPlan plan = policy.plan(context.strategy);

  const Millis probation_from = time - policy.probation;
  const Millis train_from = probation_from - policy.train;
  const Market market = history.between(
      warm_from(policy.slowest_challenger(context.strategy), history, train_from), time);
  context.market = &market;
  const RowRange train{market.row_from(train_from), market.row_from(probation_from)};
  const RowRange probation{train.end, market.rows()};
  if (train.size() == 0 || probation.size() == 0) {
    reason = "the search or the probation has no candle";
    return;
  }

  Optimiser(context, plan, {train}).run(policy.trials, [&](const std::vector<Trial>& batch) {
    for (const Trial& trial : batch) challenger.consider(trial);
    trials += batch.size();
  });
  if (!challenger.exists()) {
    reason = "every trial failed";
    return;
  }
  incumbent_tested = context.evaluate(incumbent.params, {probation});
  challenger_tested = context.evaluate(challenger.trial.params, {probation});
  const bool has_traded = challenger_tested.trades >= policy.min_trades;
  won =
      has_traded && challenger_tested.total_return > incumbent_tested.total_return + policy.margin;
  reason = fmt::format(
      "on {} that its search never saw, the challenger returned {:+.2f}% and the live parameters "
      "{:+.2f}%{}",
      format_duration(policy.probation), 100 * challenger_tested.total_return,
      100 * incumbent_tested.total_return,
      has_traded ? ""
                 : fmt::format(", but min_trades is {} and it made {}", policy.min_trades,
                               challenger_tested.trades));
}

/// Each pair trades alone and at full weight, so one that was dropped can earn its way back.
void Round::weigh_pairs(const Feedback& feedback, BacktestContext context, const History& history) {
  const Millis from = time - feedback.window;
  const Market all = history.between(warm_from(incumbent, history, from), time);
  for (std::size_t pair = 0; pair < all.pairs().size(); ++pair) {
    const Market own = pair_alone(all, pair);
    context.market = &own;
    const RowRange rows{own.row_from(from), own.rows()};
    if (rows.size() == 0) continue;
    const double gain = context.evaluate(incumbent.params, {rows}).total_return;
    trailing_returns[all.pairs()[pair]] = gain;
    if (const double weight = feedback.weight_for(gain); weight != 1) {
      weights[all.pairs()[pair]] = weight;
    }
  }
}

Json Round::json() const {
  const auto side = [&](std::span<const double> params, const Metrics& tested) {
    return Json{{"params", params_json(*incumbent.module, params)},
                {"probation", challenger.exists() ? metrics_json(tested) : Json()}};
  };
  return {{"time", format_time(time)},
          {"trials", trials},
          {"costs", costs_json(terms)},
          {"incumbent", side(incumbent.params, incumbent_tested)},
          {"challenger",
           challenger.exists() ? side(challenger.trial.params, challenger_tested) : Json()},
          {"won", won},
          {"reason", reason},
          {"trailing_returns", trailing_returns},
          {"weights", weights}};
}

}  // namespace lockstep
