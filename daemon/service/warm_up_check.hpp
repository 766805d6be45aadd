// What can be told of the warm-up without asking the venue.
#pragma once

#include <string>

#include "daemon/config/config.hpp"

namespace lockstep {

/// In words, how many candles the strategy needs, going by generated ones.
std::string estimate_warm_up(const Config& config);

/// That of the state folder's latest epoch. Empty when it has none.
std::string journalled_shortfall(const Config& config);

}  // namespace lockstep
