#include "daemon/epochs/handover.hpp"

#include "backtest/market/inputs.hpp"
#include "daemon/inputs/bar_enricher.hpp"

namespace lockstep {

bool has_same_strategy(const Epoch& earlier, const Epoch& later) {
  const Settings& before = earlier.settings;
  const Settings& after = later.settings;
  const StrategyModule* const module = before.strategy.module;
  return !later.is_promotion && module != nullptr && before.code_id == after.code_id &&
         module->name == after.strategy.module->name &&
         before.strategy.params == after.strategy.params;
}

StrategyHandover::StrategyHandover(JournalReader& journal, const Epoch& epoch, Millis start,
                                   bool is_promotion)
    : journal_(journal),
      epoch_(epoch),
      successor_{epoch.settings.strategy, epoch.settings.terms, start, epoch.warmup, is_promotion} {
}

PositionHistory StrategyHandover::live_history(std::size_t pair) {
  const auto from = [&](Millis time) {
    return journal_.positions_held(epoch_.settings.pairs[pair], time, successor_.start, epoch_.id);
  };
  return from(first_candle(from(successor_.start - 1)));
}

SavedState StrategyHandover::take_over(std::size_t pair, const PositionHistory& history,
                                       const PositionState<double>& held, Plan& plan) {
  const Settings& settings = epoch_.settings;
  const Millis start = successor_.start;
  if (const Millis first = first_candle(history); first < start - epoch_.warmup) {
    const Market past =
        enriched_market(journal_, settings.alone(settings.pairs[pair]), first, start);
    return successor_.take_over(past, history, held, plan);
  }
  if (!recent_) recent_ = enriched_market(journal_, settings, start - epoch_.warmup, start);
  return successor_.take_over(pair_alone(*recent_, pair), history, held, plan);
}

}  // namespace lockstep
