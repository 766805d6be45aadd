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

/// Reads `name=first:last[:step]`, which includes both ends, or `name=a,b,c`. A switch or a choice
/// takes only a list, or its name alone for all its values.
Axis parse_axis(const StrategyModule& strategy, std::string_view text);

/// Returns every combination, with the last axis changing fastest. Parameters with no axis keep
/// their values in `base`.
ParamSets expand_grid(const StrategyChoice& base, const std::vector<Axis>& axes);

/// Returns `centre`, and then the sets around it: each parameter 10% and 20% up and down, in every
/// combination if that makes at most a few thousand sets, and otherwise one at a time. A switch or
/// a choice takes each of its other values, with the rest unchanged. If `varied` lists any
/// parameters, only those move.
ParamSets neighbourhood(const StrategyChoice& centre, std::span<const std::size_t> varied = {});

}  // namespace lockstep
