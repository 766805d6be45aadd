// A strategy's parameters in a JSON file, as a study writes them and every command reads them.
#pragma once

#include <filesystem>

#include "backtest/settings.hpp"
#include "base/json_fwd.hpp"

namespace lockstep {

Json param_file_json(std::string_view strategy, const Json& params);

/// Sets the file's parameters in `strategy`. Throws an InputError that names the file if it is for
/// another strategy or has a wrong value.
void read_param_file(const std::filesystem::path& file, StrategyChoice& strategy);

}  // namespace lockstep
