// A strategy's parameters in a JSON file, as a study writes them and every command reads them.
#pragma once

#include <filesystem>

#include "backtest/settings.hpp"
#include "base/json_fwd.hpp"

namespace lockstep {

Json param_file_json(std::string_view strategy, const Json& params);

/// Throws an InputError, which names the file, for one of another strategy or with a wrong value.
void read_param_file(const std::filesystem::path& file, StrategyChoice& strategy);

}  // namespace lockstep
