#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "data/perpetuals/contract_data.hpp"
#include "kernels/model/market.hpp"

namespace lockstep {

/// What a backtest of perpetuals was run on, beside its candles.
struct LoadedContracts {
  std::vector<std::string> warnings;
  std::string description;
  /// The warning that some pairs' tiers are assumed, or else empty. It is given only with a result
  /// that rests on them: one with leverage, a short, a liquidation or a stop that was too far.
  std::string assumed_tiers;
};

/// Where the marks, the funding and the margin tiers of a backtest's perpetuals come from.
struct ContractRequest {
  ContractFiles files;
  bool no_funding = false;

  /// Finds the files that the user has not named. Throws an InputError for options that have no
  /// place beside these pairs, or beside each other.
  void resolve(std::span<const std::filesystem::path> candle_files,
               std::span<const std::string> pairs, std::vector<Note>& notes);

  /// Reads the files into the market's extras. Throws an InputError where funding is missing from
  /// `first_row` on.
  LoadedContracts load(Market& market, std::size_t first_row, const AccountSettings& account,
                       const ReadRules& rules) const;

  std::vector<std::filesystem::path> all_files() const;
};

}  // namespace lockstep
