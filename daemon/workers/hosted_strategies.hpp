// Runs the strategies that trade in a worker that lasts as long as their epoch.
#pragma once

#include "daemon/engine/strategies.hpp"
#include "daemon/workers/packing.hpp"
#include "kernels/states.hpp"

namespace lockstep {

/// This serves as a Strategies::Make. The thread that calls it must outlive the result.
std::unique_ptr<Strategies> strategies_in_worker(const Settings& settings,
                                                 std::span<const std::byte> saved);

/// Runs in the worker, and answers the object that strategies_in_worker() returns.
class StrategyHost {
 public:
  StrategyHost(const StrategyModule& strategy, Unpacker& request);

  std::string decide(Unpacker& request);
  std::string save() const { return packed(states_->save()); }

 private:
  Millis timeframe_;
  std::unique_ptr<StrategyStates> states_;
};

}  // namespace lockstep
