// The choice of a strategy and its parameters, for requests and configurations alike. A check
// throws an InputError that says what to change, and its caller adds where the value came from.
#pragma once

#include <array>
#include <span>
#include <string_view>
#include <vector>

#include "backtest/account_options.hpp"
#include "backtest/param_value.hpp"
#include "kernels/module.hpp"

namespace lockstep {

struct StrategyPath;

/// A strategy with a value for each of its parameters.
struct StrategyChoice {
  const StrategyModule* module = nullptr;
  std::vector<double> params;

  /// A bundled strategy, or the source or module at that path, with its defaults.
  static StrategyChoice named(std::string_view name);

  /// Returns `module` with the default of each parameter.
  static StrategyChoice of(const StrategyModule& module);

  void set(std::string_view name, double value);
  /// These two also take true, false and the name of a choice.
  void set_text(std::string_view name, std::string_view text);
  void set_json(std::string_view name, const Json& value);

  /// How many earlier candles the strategy needs before it can act on the first.
  std::size_t warmup(Millis timeframe) const {
    return module->stepper.warmup(params.data(), timeframe);
  }
};

/// Writes a path as StrategyPath::of() reads it.
std::string text_of_path(const StrategyPath& path);

std::size_t param_index(const StrategyModule& strategy, std::string_view name);

inline constexpr Param threads_range = int_param("threads", 0, 0, 1024);

}  // namespace lockstep
