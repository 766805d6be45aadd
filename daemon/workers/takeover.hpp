// Runs in a worker those steps of beginning an epoch that call the strategy.
#pragma once

#include <filesystem>
#include <stop_token>

#include "daemon/epochs/epochs.hpp"
#include "daemon/workers/packing.hpp"

namespace lockstep {

struct WarmupNeed {
  std::size_t candles = 0;  ///< StrategyChoice::warmup()
  Millis at_takeover = 0;   ///< takeover_warmup()
};

/// Asks the strategy how much warm-up it needs. Throws a StrategyFault.
WarmupNeed measure_in_worker(const StrategyChoice& strategy, Millis timeframe);

struct PlannedEpoch {
  Epoch epoch;
  bool follows_fault = false;  ///< The latest epoch's strategy has failed.
  bool is_retry = false;       ///< That failure is the only reason for this epoch.
  std::string fault;           ///< Why the strategy could not say how many candles it needs.

  /// See warm_up_in_worker().
  Takeover warm_up(JournalReader& journal) const;
};

/// Like plan_epoch(), but a strategy that has failed always gets a new epoch.
std::optional<PlannedEpoch> plan_epoch_in_worker(JournalReader& journal, const Settings& settings,
                                                 Millis present, std::size_t warmup_candles,
                                                 bool has_hours);

/// Lets no pair's saved state go on into that epoch.
void warm_up_all_pairs(Epoch& epoch);

/// Runs prepare_takeover() in a worker. `copy` is a journal to read in place of the folder's own.
/// Throws a StrategyFault, and Cancelled when stopped.
Takeover warm_up_in_worker(JournalReader& journal, const Epoch& epoch,
                           const std::filesystem::path& copy = {},
                           const std::stop_token& stop = {});

// These run in the worker, and answer measure_in_worker() and warm_up_in_worker().
std::string serve_measure(const StrategyModule& strategy, Unpacker& request);
std::string serve_takeover(const StrategyModule& strategy, Unpacker& request);

}  // namespace lockstep
