#pragma once

#include <string>

#include "daemon/config/config.hpp"

namespace lockstep {

/// Does with the journal and the strategy what a start would, but changes nothing, so another
/// daemon may be running there. Returns in words what a start would find, and throws what it would
/// throw.
std::string try_journal(const Config& config);

}  // namespace lockstep
