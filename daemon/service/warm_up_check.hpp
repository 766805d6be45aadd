// Tells what can be known of the warm-up without asking the venue.
#pragma once

#include <string>

#include "daemon/config/config.hpp"

namespace lockstep {

/// Says in words how many candles the strategy needs, going by generated ones.
std::string estimate_warm_up(const Config& config);

/// Gives Epoch::shortfall of the state folder's latest epoch, or an empty text if there is none.
std::string journalled_shortfall(const Config& config);

}  // namespace lockstep
