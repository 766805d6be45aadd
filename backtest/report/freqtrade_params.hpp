// Writes parameters as the JSON file that freqtrade reads beside a strategy. In both functions an
// empty path stands for no output.
#pragma once

#include <filesystem>
#include <span>
#include <string_view>

#include "strategy/param.hpp"

namespace lockstep {

/// Whether these are the parameters of a freqtrade strategy, which are grouped by its spaces.
bool are_freqtrade_params(std::span<const Param> params);

/// Throws an InputError unless the strategy is one of freqtrade's and `file` may be written. It may
/// replace one of the `inputs` only if that is the strategy's own parameter file.
void check_freqtrade_output(const std::filesystem::path& file, std::string_view strategy,
                            std::span<const Param> params,
                            std::span<const std::filesystem::path> other_outputs,
                            std::span<const std::filesystem::path> inputs);

/// Spaces that only the replaced file has, such as max_open_trades, are kept.
void write_freqtrade_params(const std::filesystem::path& file, std::string_view strategy,
                            std::span<const Param> params, std::span<const double> values);

}  // namespace lockstep
