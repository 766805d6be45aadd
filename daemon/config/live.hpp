// What a configuration must say, and may not say, to trade with real money.
#pragma once

#include <filesystem>

#include "daemon/config/config.hpp"
#include "daemon/config/section.hpp"

namespace lockstep {

/// Reads [live] into a configuration whose market has been read. `market` is that table.
void read_live(const Section& top, const Section& market, const std::filesystem::path& folder,
               Config& config);

/// Refuses terms and strategies that a spot account cannot follow.
void check_live_account(const Section& account, const Config& config);

}  // namespace lockstep
