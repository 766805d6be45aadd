// A round of adaptation, as the journal keeps it and the Tuner acts on it.
#pragma once

#include <optional>
#include <string>

#include "backtest/market/pair_list.hpp"
#include "base/names.hpp"
#include "daemon/epochs/named_params.hpp"

namespace lockstep {

/// `kept` means that the challenger lost, so the parameters in force were kept. One that won is
/// `proposed` until an operator approves it, or `scheduled` until it is due.
LOCKSTEP_NAMED_ENUM(RoundState, kept, proposed, scheduled, promoted, expired, rolled_back);

struct Contestant {
  NamedParams params;
  std::string text;  ///< The parameters as flags would set them: "fast=20 slow=100".
};

/// The part of a round's result on which the daemon acts.
struct RoundVerdict {
  Contestant incumbent;
  Contestant challenger;  ///< It is empty when the search found none.
  bool won = false;       ///< Whether the challenger beat the incumbent.
  std::string reason;
  PairWeights weights;
};

struct RoundRecord {
  std::int64_t id = 0;
  Millis time = 0;
  RoundState state = RoundState::kept;
  std::optional<Millis> due;  ///< When the round takes effect. It is cleared once it has.
  RoundVerdict verdict;
  std::string result;  ///< The whole result as JSON, which is stored and shown.
};

}  // namespace lockstep
