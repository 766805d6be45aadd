#include "daemon/engine/strategies.hpp"

#include <fmt/core.h>

#include "base/time/time.hpp"
#include "kernels/states.hpp"

namespace lockstep {
namespace {

class LocalStrategies final : public Strategies {
 public:
  LocalStrategies(const Settings& settings, std::span<const std::byte> saved)
      : states_(*settings.strategy.module, settings.strategy.params, settings.timeframe,
                settings.pairs.size(), saved) {}

  Decision decide(std::size_t pair, const Context& candle, const PositionState<double>& held,
                  const AccountSettings& account) override {
    return states_.decide(pair, candle, held, account);
  }
  std::vector<std::byte> save() const override { return states_.save(); }

 private:
  StrategyStates states_;
};

}  // namespace

Notice recovery_notice() {
  return {std::string(strategy_recovered),
          "the strategy has been warmed up without a fault, and trades again", true};
}

std::string describe_place(std::string_view pair, Millis candle) {
  return fmt::format(" on {} at the candle of {}", pair, format_time(candle));
}

std::unique_ptr<Strategies> strategies_in_process(const Settings& settings,
                                                  std::span<const std::byte> saved) {
  return std::make_unique<LocalStrategies>(settings, saved);
}

}  // namespace lockstep
