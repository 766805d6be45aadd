// Packs a context's market and account settings as bytes, and unpacks them in a worker that runs
// the same build of Lockstep.
#pragma once

#include <string>
#include <string_view>

#include "backtest/run/context.hpp"

namespace lockstep {

std::string pack_remote_job(const BacktestContext& context);

struct RemoteJob {
  /// Throws an InputError when this Lockstep, or its strategy, is not the sender's.
  static RemoteJob open(std::string_view bytes, const StrategyModule& strategy);

  Market market;
  AccountSettings terms;
};

}  // namespace lockstep
