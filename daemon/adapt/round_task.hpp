// A round of adaptation, held in a worker.
#pragma once

#include <filesystem>
#include <stop_token>

#include "backtest/adapt/policy.hpp"
#include "daemon/epochs/settings.hpp"
#include "daemon/workers/packing.hpp"
#include "kernels/backend.hpp"

namespace lockstep {

struct RoundTask {
  std::filesystem::path state_folder;
  Millis time = 0;
  Policy policy;
  Settings settings;               ///< Those in force.
  std::vector<double> configured;  ///< The parameters around which it searches.
  Compute compute;
  bool calibrates = true;  ///< It takes the measured costs in place of those of the settings.
};

/// The round's JSON. Throws a StrategyFault, Cancelled when stopped, or what the round threw.
std::string hold_round_in_worker(const RoundTask& task, const std::stop_token& stop);

/// The worker's side.
std::string serve_round(const StrategyModule& strategy, Unpacker& request);

}  // namespace lockstep
