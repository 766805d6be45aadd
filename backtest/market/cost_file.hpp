// Measured trading costs, and the cost file in which a daemon exports them for backtests.
#pragma once

#include <filesystem>
#include <vector>

#include "base/json_fwd.hpp"
#include "kernels/model/account_settings.hpp"

namespace lockstep {

/// The mean of some measurements, with its uncertainty.
struct Estimate {
  static constexpr std::size_t fewest_samples = 10;

  double value = undefined;
  double error = undefined;  ///< Half the width of the 95% confidence interval.
  std::size_t samples = 0;

  /// Ignores values that are not finite.
  static Estimate of(std::vector<double> values);
  bool is_usable() const { return samples >= fewest_samples; }
};

struct MeasuredCosts {
  Estimate slippage;  ///< What market orders just after a close lost, beyond half the spread.
  Estimate spread;
  Estimate maker_fee;
  Estimate taker_fee;
  Estimate stop_slippage;  ///< Measured from a stop's level, which is a bid or an ask price.

  /// Returns `terms` with each cost replaced by its estimate, where that is usable. An estimate is
  /// clamped to its option's range, so a negative slippage counts as 0.
  AccountSettings applied_to(AccountSettings terms) const;
  /// The content of a cost file.
  Json json() const;
};

/// The fees, the spread and the slippages in `terms`, under the names that a cost file gives them.
Json costs_json(const AccountSettings& terms);

/// Sets the costs that the file has. Throws an InputError that names the file.
void read_cost_file(const std::filesystem::path& file, AccountSettings& terms);

}  // namespace lockstep
