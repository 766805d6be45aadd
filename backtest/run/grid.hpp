// Grids of parameter sets.
#pragma once

#include <string_view>
#include <vector>

#include "backtest/settings.hpp"
#include "kernels/run.hpp"

namespace lockstep {

/// Sets and their results are held in memory, at about 200 bytes each.
inline constexpr std::size_t most_sets = 10'000'000;

struct Axis {
  std::size_t param = 0;
  std::vector<double> values;
};

/// Reads `name=first:last[:step]`, which includes both ends, or `name=a,b,c`.
Axis parse_axis(const StrategyModule& strategy, std::string_view text);

/// Every combination, with the last axis changing fastest and the rest as in `base`.
ParamSets expand_grid(const StrategyChoice& base, const std::vector<Axis>& axes);

/// `centre` first, then the sets around it: each parameter 10% and 20% up and down, in every
/// combination where that is at most a few thousand sets, and otherwise one at a time. If `varied`
/// names any parameters, the others stay.
ParamSets neighbourhood(const StrategyChoice& centre, std::span<const std::size_t> varied = {});

}  // namespace lockstep
