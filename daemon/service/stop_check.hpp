// Finds out whether a strategy gives its entries a stop, before it trades.
#pragma once

#include <string>

#include "daemon/config/config.hpp"
#include "daemon/workers/packing.hpp"

namespace lockstep {

/// Tries the strategy on generated candles, in a worker. Returns a warning if risk.require_stop
/// would skip its entries, and otherwise nothing.
std::string check_stops(const Config& config);

/// Runs in the worker, and answers check_stops().
std::string serve_stop_check(const StrategyModule& strategy, Unpacker& request);

}  // namespace lockstep
