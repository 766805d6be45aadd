// An evaluation, made in a worker. Where the strategy fails in a part that the rest can do without,
// it is made again with that part left out.
#pragma once

#include <stop_token>

#include "daemon/config/config.hpp"
#include "daemon/journal/journal.hpp"
#include "daemon/workers/packing.hpp"

namespace lockstep {

struct Evaluated {
  EvaluationRecord record;
  Millis retention_horizon = 0;
  std::vector<std::string> omissions;  ///< What was left out and why, in words.
};

/// Throws a StrategyFault, Cancelled when stopped, or what evaluate() threw.
Evaluated evaluate_in_worker(const Config& config, const PairCandles& refetched,
                             const std::stop_token& stop);

/// The worker's side.
std::string serve_evaluation(const StrategyModule& strategy, Unpacker& request);

}  // namespace lockstep
