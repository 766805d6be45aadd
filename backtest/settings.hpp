// What users may set, and the checks on it, for flags and configuration alike. A check throws an
// InputError with the mend; its caller adds the place.
#pragma once

#include <array>
#include <span>
#include <string_view>
#include <vector>

#include "kernels/module.hpp"

namespace lockstep {

/// A strategy with a value for each of its parameters.
struct StrategyChoice {
  const StrategyModule* module = nullptr;
  std::vector<double> params;

  /// A bundled strategy, or the source or module at that path, with its defaults.
  static StrategyChoice named(std::string_view name);

  /// With its defaults.
  static StrategyChoice of(const StrategyModule& module);

  void set(std::string_view name, double value);

  /// How many earlier candles the strategy needs before it can act on the first.
  std::size_t warmup(Millis timeframe) const {
    return module->stepper.warmup(params.data(), timeframe);
  }
};

std::size_t param_index(const StrategyModule& strategy, std::string_view name);
void check_param(const Param& param, double value);

/// One of the account's terms: `name` in configuration, and with hyphens as a flag.
struct TermSetting {
  Param range;
  const char* help;
  void (*apply)(AccountSettings&, double);
};

std::span<const TermSetting> term_settings();

inline constexpr Param spread_range = float_param("spread", 0, 0, 0.1);

/// Checks what no single setting shows.
void check_terms(const AccountSettings& terms);

inline constexpr Param threads_range = int_param("threads", 0, 0, 1024);

}  // namespace lockstep
