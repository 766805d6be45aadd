// Runs one round of adaptation in a worker process.
#pragma once

#include <filesystem>
#include <stop_token>

#include "backtest/adapt/policy.hpp"
#include "daemon/epochs/settings.hpp"
#include "daemon/journal/round_record.hpp"
#include "daemon/workers/packing.hpp"
#include "kernels/backend.hpp"

namespace lockstep {

struct RoundTask {
  std::filesystem::path state_folder;
  Millis time = 0;
  Policy policy;
  Settings settings;               ///< The settings in force.
  std::vector<double> configured;  ///< The search centres on these parameters.
  Compute compute;
  bool calibrates = true;  ///< Measured costs replace those of the settings.
};

/// Gives a record with its time, verdict and result filled in. Throws a StrategyFault, Cancelled
/// when stopped, or what the round threw.
RoundRecord hold_round_in_worker(const RoundTask& task, const std::stop_token& stop);

/// Runs in the worker, and answers hold_round_in_worker().
std::string serve_round(const StrategyModule& strategy, Unpacker& request);

}  // namespace lockstep
