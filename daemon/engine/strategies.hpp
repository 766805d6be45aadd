#pragma once

#include <functional>
#include <memory>
#include <span>
#include <stdexcept>
#include <string_view>
#include <vector>

#include "daemon/engine/state.hpp"
#include "daemon/epochs/settings.hpp"

namespace lockstep {

/// The strategy has crashed, thrown or not returned. The text names it and says which.
struct StrategyFault : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// The kinds of the two notices that begin and end a time in which the strategy decides nothing.
inline constexpr std::string_view strategy_failed = "strategy_failed";
inline constexpr std::string_view strategy_recovered = "strategy_recovered";

Notice recovery_notice();

/// Names the pair and the candle of a StrategyFault, to be appended to its text.
std::string describe_place(std::string_view pair, Millis candle);

/// The strategy's state for every pair, in this process or in a worker. Making one, and each
/// method, may throw a StrategyFault, after which the object is of no more use.
class Strategies {
 public:
  using Make =
      std::function<std::unique_ptr<Strategies>(const Settings&, std::span<const std::byte> saved)>;

  Strategies() = default;
  virtual ~Strategies() = default;
  Strategies(const Strategies&) = delete;
  Strategies& operator=(const Strategies&) = delete;

  virtual Decision decide(std::size_t pair, const Context& candle,
                          const PositionState<double>& held, const AccountSettings& account) = 0;
  virtual std::vector<std::byte> save() const = 0;
};

/// Runs the strategy in this process, for simulations, whose strategies are trusted.
std::unique_ptr<Strategies> strategies_in_process(const Settings& settings,
                                                  std::span<const std::byte> saved);

}  // namespace lockstep
