// Parameters in a form that outlasts the strategy's code: by their names, and each value as text.
#pragma once

#include <map>
#include <string>

#include "backtest/settings.hpp"
#include "base/json_fwd.hpp"

namespace lockstep {

using NamedParams = std::map<std::string, std::string>;

NamedParams named_params(const StrategyChoice& strategy);
/// Reads what params_json() or named_params_json() wrote.
NamedParams named_params_from_json(const Json& json);
Json named_params_json(const NamedParams& params);

}  // namespace lockstep
