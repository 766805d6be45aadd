#pragma once

#include <string>

#include "backtest/compiler/python.hpp"
#include "cli/support/freqtrade/config_file.hpp"

namespace lockstep::freqtrade {

/// Adds the configuration's settings that override the strategy's own to its text, where they may
/// change something. The strategy gives the configuration the stake and slots that it lacks.
StrategyPath with_overrides(StrategyPath strategy, ConfigFile& config);

/// Adds one setting, unless the text has it.
void add_override(StrategyPath& strategy, const std::string& name, const Json& value);

}  // namespace lockstep::freqtrade
