#include "daemon/engine/decisions/strategy_runner.hpp"

namespace lockstep::engine {

void StrategyRunner::restore(std::span<const std::byte> saved) {
  try {
    strategies_ = make_(settings_, saved);
  } catch (const StrategyFault& fault) {
    outbox_.record(give_up(fault.what()));
    return;
  }
  if (!std::exchange(fault_, {}).empty()) outbox_.record(recovery_notice());
}

std::optional<Decision> StrategyRunner::decide(int pair, const Context& candle,
                                               const PositionState<double>& held) {
  if (!strategies_) return std::nullopt;
  try {
    return strategies_->decide(pair, candle, held, settings_.terms);
  } catch (const StrategyFault& fault) {
    outbox_.record(give_up(fault.what() + describe_place(settings_.pairs[pair], candle.time)));
  }
  return std::nullopt;
}

std::vector<std::byte> StrategyRunner::save(std::vector<Record>& records) {
  try {
    if (strategies_) return strategies_->save();
  } catch (const StrategyFault& fault) {
    records.emplace_back(give_up(fault.what()));
  }
  return {};
}

Notice StrategyRunner::give_up(std::string fault) {
  strategies_.reset();
  fault_ = std::move(fault);
  return {std::string(strategy_failed),
          fault_ +
              "; no entry is made, and stops and targets stay where they are; repair it, and "
              "reload or restart",
          true};
}

}  // namespace lockstep::engine
