// Costs as they were measured, which a daemon exports and a backtest reads.
#pragma once

#include <filesystem>
#include <vector>

#include "base/json_fwd.hpp"
#include "kernels/model/account_settings.hpp"

namespace lockstep {

struct Estimate {
  static constexpr std::size_t fewest_samples = 10;

  double value = undefined;
  double error = undefined;  ///< Half of the 95% interval.
  std::size_t samples = 0;

  /// Undefined values are passed over.
  static Estimate of(std::vector<double> values);
  bool is_usable() const { return samples >= fewest_samples; }
};

struct MeasuredCosts {
  Estimate slippage;  ///< Of orders at market just after a close, beyond half the spread.
  Estimate spread;
  Estimate maker_fee;
  Estimate taker_fee;
  Estimate stop_slippage;  ///< From their levels, which are on the bid or the ask.

  /// With those that are usable in place of the assumed ones. No cost is taken for a gain.
  AccountSettings applied_to(AccountSettings terms) const;
  /// The content of a cost file.
  Json json() const;
};

/// The fees, the spread and the slippages in `terms`, under the names that a cost file gives them.
Json costs_json(const AccountSettings& terms);

/// Sets the costs that the file has. Throws an InputError that names the file.
void read_cost_file(const std::filesystem::path& file, AccountSettings& terms);

}  // namespace lockstep
