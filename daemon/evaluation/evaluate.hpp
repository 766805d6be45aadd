#pragma once

#include <filesystem>
#include <stop_token>

#include "daemon/config/config.hpp"
#include "daemon/journal/journal.hpp"

namespace lockstep {

/// A revision counts if it is found within so many candles after the previous evaluation saw it.
inline constexpr Millis revisable_candles = 100;

/// What an evaluation goes without, because the strategy has failed there.
struct Omissions {
  bool neighbours = false;
  /// Each a code_id and its describe_set(). The present strategy stands in for them.
  std::vector<std::pair<std::string, std::string>> failed_strategies;
};

/// Checks the decisions up to the journal's last bar, explains the trades that have closed,
/// measures the costs, reviews the guards, and ranks the live parameters. `refetched` are recent
/// candles as the venue gives them now.
///
/// It reads through connections of its own and writes nothing, so any thread may run it. The
/// journal must hold a bar. Throws Cancelled when stopped.
EvaluationRecord evaluate(const std::filesystem::path& state_folder, const EvaluationConfig& config,
                          const PairCandles& refetched = {}, const std::stop_token& stop = {},
                          const Omissions& omissions = {});

}  // namespace lockstep
