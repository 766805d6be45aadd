#pragma once

#include <filesystem>
#include <stop_token>

#include "daemon/config/config.hpp"
#include "daemon/evaluation/summary.hpp"
#include "daemon/journal/journal.hpp"

namespace lockstep {

/// A corrected candle is taken into account if it is found within this many candles after the
/// previous evaluation fetched it again.
inline constexpr Millis revisable_candles = 100;

/// The parts that an evaluation leaves out, because the strategy has failed in them.
struct SkippedParts {
  bool neighbours = false;
  /// Each is a code_id and its describe_set(). The present strategy is backtested in their place.
  std::vector<std::pair<std::string, std::string>> failed_strategies;
};

struct EvaluationResult {
  EvaluationRecord record;
  EvaluationSummary summary;
  Millis needed_from = 0;     ///< No later evaluation reads a candle that opens before this.
  Millis revisable_from = 0;  ///< The next evaluation needs the candles from here on refetched.
};

/// Checks the decisions up to the journal's last bar, explains the trades that have closed,
/// measures the costs, reviews the guards, and ranks the live parameters. `refetched` are recent
/// candles as the venue gives them now.
///
/// Any thread may run this, since it reads through connections of its own and writes nothing. The
/// journal must hold a bar. Throws Cancelled when stopped.
EvaluationResult evaluate(const std::filesystem::path& state_folder, const EvaluationConfig& config,
                          const PairCandles& refetched = {}, const std::stop_token& stop = {},
                          const SkippedParts& skipped = {});

}  // namespace lockstep
