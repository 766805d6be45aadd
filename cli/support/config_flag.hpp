#pragma once

#include <functional>

#include "backtest/api/requests.hpp"
#include "cli/support/command.hpp"

namespace lockstep {

/// Adds --config, which fills `request` from a daemon's configuration. Add it before the request's
/// own options, so that they override it. The command's action must begin by calling the result,
/// which takes over the settings that no flag has given.
[[nodiscard]] std::function<void()> add_config_flag(Command& command, ExperimentRequest& request);

}  // namespace lockstep
