// The daemon's doings in words for people.
#pragma once

#include <optional>
#include <string>

#include "base/json_fwd.hpp"
#include "daemon/engine/state.hpp"
#include "daemon/journal/journal.hpp"

namespace lockstep {

/// One line for a purchase or a closed trade, and nothing for other records.
std::optional<std::string> describe_trading(const Record& record, const Settings& settings);

std::string describe_order(const OrderChanged& change, const Settings& settings);

/// `cash` is the account's at the start.
std::string describe_evaluation(const Json& evaluation, double cash);

/// Several lines, from the object of /api/v1/status.
std::string describe_status(const Json& status, const Json* positions = nullptr);

/// There must be one.
std::string describe_revisions(const PairCandles& revisions);

}  // namespace lockstep
