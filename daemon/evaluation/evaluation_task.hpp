// Runs an evaluation in a worker process. If the strategy fails in a part that the rest can do
// without, the evaluation is run again with that part left out.
#pragma once

#include <stop_token>

#include "daemon/config/config.hpp"
#include "daemon/evaluation/evaluate.hpp"
#include "daemon/workers/packing.hpp"

namespace lockstep {

struct WorkerEvaluation {
  EvaluationResult result;
  Millis retention_horizon = 0;
  std::vector<std::string> warnings;  ///< Each says what was left out, and why.
};

/// Throws a StrategyFault, Cancelled when stopped, or what evaluate() threw.
WorkerEvaluation evaluate_in_worker(const Config& config, const PairCandles& refetched,
                                    const std::stop_token& stop);

/// Runs in the worker, and answers evaluate_in_worker().
std::string serve_evaluation(const StrategyModule& strategy, Unpacker& request);

}  // namespace lockstep
