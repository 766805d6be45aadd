// The part of the engine that goes on without a strategy that has failed. A fault on one pair stops
// it on all: they share its code and its memory, and compete for the same cash.
#include <utility>

#include "daemon/engine/engine.hpp"

namespace lockstep {

void Engine::restore_strategies(std::span<const std::byte> saved) {
  try {
    strategies_ = make_strategies_(settings_, saved);
  } catch (const StrategyFault& fault) {
    actions_.records.emplace_back(give_up_strategy(fault.what()));
    return;
  }
  if (!std::exchange(strategy_fault_, {}).empty()) actions_.records.emplace_back(recovery_notice());
}

std::optional<Decision> Engine::ask_strategy(int pair, const Context& candle,
                                             const PositionState<double>& held) {
  if (!strategies_) return std::nullopt;
  try {
    return strategies_->decide(pair, candle, held, settings_.terms);
  } catch (const StrategyFault& fault) {
    actions_.records.emplace_back(
        give_up_strategy(fault.what() + describe_place(settings_.pairs[pair], candle.time)));
  }
  withdraw_entries_without_strategy();
  return std::nullopt;
}

std::vector<std::byte> Engine::save_strategies(std::vector<Record>& records) {
  try {
    if (strategies_) return strategies_->save();
  } catch (const StrategyFault& fault) {
    records.emplace_back(give_up_strategy(fault.what()));
  }
  return {};
}

Notice Engine::give_up_strategy(std::string fault) {
  strategies_.reset();
  strategy_fault_ = std::move(fault);
  return {std::string(strategy_failed),
          strategy_fault_ +
              "; no entry is made, and stops and targets stay where they are; repair it, and "
              "reload or restart",
          true};
}

void Engine::withdraw_entries_without_strategy() {
  for (int pair = 0; !strategies_ && pair < pair_count(); ++pair) {
    if (!state_.pairs[pair].plan.entry.placed) continue;
    note_stopped_entry(pair, {Cause::downtime, strategy_fault_});
    withdraw_entry(pair);
    converge(pair);
  }
}

/// In place of a decision. The stop, the target and an exit that is under way all stay.
void Engine::keep_plan(int pair, Plan plan, BarDecided& record, bool late) {
  record.lapse = {Cause::downtime, true};
  plan.drop_entry();
  forgive(pair);
  working_[pair].catching_up = late;
  set_plan(pair, plan);
  converge(pair);
}

}  // namespace lockstep
