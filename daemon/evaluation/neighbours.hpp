// Ranks the live parameters among the sets that differ from them by a step.
#pragma once

#include <stop_token>

#include "base/json.hpp"
#include "daemon/config/config.hpp"
#include "daemon/evaluation/replay/decision_check.hpp"

namespace lockstep {

struct NeighbourRanking {
  Backend backend;
  std::string digest;  ///< The sweep's digest, which is empty when nothing was ranked.
  Json table;          ///< The result's `neighbours`, which is null when nothing was ranked.
};

/// Ranks the epoch's parameters on the candles before `end`. If the sweep's back end and the scalar
/// loop differ on the live set, that is noted in `decisions` as a mismatch.
NeighbourRanking rank_neighbours(JournalReader& journal, const Epoch& epoch, Millis end,
                                 const EvaluationConfig& config, DecisionCheck& decisions,
                                 const std::stop_token& stop);

/// Only names the back end that a ranking would have used.
NeighbourRanking no_ranking(const StrategyChoice& strategy, Compute compute);

}  // namespace lockstep
