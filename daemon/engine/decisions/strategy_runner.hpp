#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "daemon/engine/outbox.hpp"
#include "daemon/engine/strategies.hpp"
#include "daemon/epochs/settings.hpp"

namespace lockstep::engine {

/// Calls the strategy, and gives it up when it fails. A fault on one pair stops it on all, because
/// they share its code and its memory, and compete for the same cash.
class StrategyRunner {
 public:
  StrategyRunner(Strategies::Make make, const Settings& settings, Outbox& outbox)
      : settings_(settings), outbox_(outbox), make_(std::move(make)) {}

  bool is_sound() const { return strategies_ != nullptr; }
  /// Empty while the strategy is sound.
  const std::string& fault() const { return fault_; }
  /// Call it only while the strategy is sound.
  const Strategies& strategies() const { return *strategies_; }

  /// Starts the strategy of the current settings from its saved state, which ends any fault.
  void restore(std::span<const std::byte> saved);
  /// Returns nothing if the strategy fails now, or has failed before.
  std::optional<Decision> decide(int pair, const Context& candle,
                                 const PositionState<double>& held);
  /// See Engine::save_strategies().
  std::vector<std::byte> save(std::vector<Record>& records);

 private:
  Notice give_up(std::string fault);

  const Settings& settings_;
  Outbox& outbox_;

  Strategies::Make make_;
  std::unique_ptr<Strategies> strategies_;  ///< Null once the strategy has failed.
  std::string fault_;
};

}  // namespace lockstep::engine
