// Whether a strategy gives its entries a stop, found out before it trades.
#pragma once

#include <string>

#include "daemon/config/config.hpp"
#include "daemon/workers/packing.hpp"

namespace lockstep {

/// Tries it on generated candles, in a worker. Returns a warning if risk.require_stop would skip
/// its entries, and otherwise nothing.
std::string check_stops(const Config& config);

/// The worker's side.
std::string serve_stop_check(const StrategyModule& strategy, Unpacker& request);

}  // namespace lockstep
