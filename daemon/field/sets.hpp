// Which parameter sets the field has.
#pragma once

#include <string>
#include <vector>

#include "backtest/settings.hpp"
#include "daemon/field/field_config.hpp"
#include "kernels/run.hpp"

namespace lockstep {

/// Where the sets are drawn from, in the words of `optimize`.
struct FieldSpace {
  std::vector<std::string> ranges;
  std::vector<std::string> constraints;
  std::uint64_t seed = 1;

  static FieldSpace of(const FieldConfig& config, const StrategyChoice& live);

  /// Returns the live set, and then others up to `count` in all. A space with no more sets than
  /// that is taken whole. Throws an InputError if no set meets the constraints.
  ParamSets draw(const StrategyChoice& live, std::size_t count) const;
};

/// Says why there is no field, or is empty if there is one.
std::string why_no_field(const FieldConfig& config, const StrategyChoice& live);

}  // namespace lockstep
