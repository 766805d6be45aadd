#pragma once

#include <stop_token>

#include "daemon/config/config.hpp"
#include "daemon/evaluation/attribution/decision_check.hpp"

namespace lockstep {

/// Ranks the epoch's parameters among their neighbours on the candles before `end`, and gives
/// `backend`, `digest` and `neighbours`. If that back end and the scalar loop differ on the live
/// set, `decisions` is told.
Json rank_neighbours(JournalReader& journal, const Epoch& epoch, Millis end,
                     const EvaluationConfig& config, DecisionCheck& decisions,
                     const std::stop_token& stop);

/// The same fields where there is no ranking.
Json no_ranking(const StrategyChoice& strategy, Compute compute);

}  // namespace lockstep
