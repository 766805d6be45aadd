// The trials of a warm-up, each made in a worker. They throw a StrategyFault.
#pragma once

#include "backtest/adapt/warm_up_search.hpp"
#include "daemon/config/config.hpp"
#include "daemon/engine/strategies.hpp"
#include "daemon/workers/packing.hpp"

namespace lockstep {

/// try_warm_up() on the journal's candles that open in [from, to).
std::vector<WarmUpTrial> try_warm_up_in_worker(const std::filesystem::path& state_folder,
                                               const Settings& settings, Millis from, Millis to);

/// The same on so many generated candles of one pair, with no values in the columns.
std::vector<WarmUpTrial> try_generated_warm_up(const Config& config, std::size_t candles);

// The worker's side.
std::string serve_warm_up_trial(const StrategyModule& strategy, Unpacker& request);
std::string serve_generated_warm_up(const StrategyModule& strategy, Unpacker& request);

}  // namespace lockstep
