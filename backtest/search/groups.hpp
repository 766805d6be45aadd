// Chooses the parameters that a search varies, from what the strategy declares of them.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "kernels/module.hpp"

namespace lockstep {

/// Whether a search that names no parameters varies this one.
constexpr bool is_searched_by_default(const Param& param) {
  return param.is_searched && param.min < param.max;
}

/// The names of the parameters to search in these groups. As in freqtrade, "all" is every group,
/// and "default" is every one but "trailing" and "protection". Throws an InputError for a group
/// that has nothing to search.
std::vector<std::string> params_in_groups(const StrategyModule& strategy,
                                          std::span<const std::string> groups);

/// What must hold among these parameters, as formulas.
std::vector<std::string> constraints_among(std::span<const std::string> params);

}  // namespace lockstep
