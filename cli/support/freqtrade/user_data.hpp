// Finds strategies and candles in freqtrade's user_data folder.
#pragma once

#include <filesystem>
#include <string>

#include "cli/support/freqtrade/config_file.hpp"

namespace lockstep::freqtrade {

/// Returns the file that defines the class. Throws an InputError unless there is one.
std::filesystem::path find_strategy_file(ConfigFile& config, const std::string& name);

/// Returns the folder of the exchange's candles, or an empty path if there is none.
std::filesystem::path find_candle_folder(ConfigFile& config, const std::string& exchange);

}  // namespace lockstep::freqtrade
