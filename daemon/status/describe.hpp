// Puts what the daemon does into words, for the log, the alerts and `lockstep status`.
#pragma once

#include <optional>
#include <string>

#include "base/json_fwd.hpp"
#include "daemon/engine/state.hpp"
#include "daemon/journal/journal.hpp"

namespace lockstep {

/// Gives one line for a fill or a closed trade, and nothing for other records.
std::optional<std::string> describe_trading(const Record& record, const Settings& settings);

std::string describe_order(const OrderChanged& change, const Settings& settings);

/// `cash` is the account's capital, which sets the number of decimals.
std::string describe_evaluation(const Json& evaluation, double cash);

/// Makes the page of `lockstep status` from the object of /api/v1/status.
std::string describe_status(const Json& status, const Json* positions = nullptr);

/// `revisions` must not be empty.
std::string describe_revisions(const PairCandles& revisions);

}  // namespace lockstep
