#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "backtest/market/pair_list.hpp"
#include "cli/shared_flags.hpp"
#include "data/formats/column_csv.hpp"

namespace lockstep {

/// All that a strategy is run on.
struct Inputs {
  Dataset traded;
  std::vector<Series> others;  ///< The pairs that the strategy watches, in its order.
  std::vector<ColumnSeries> columns;
  PairListRules pair_list;
  std::vector<Series> rates;  ///< Of Conversion::sources().
};

/// How to read the column files that go with those candles.
ColumnRequest column_request_for(Dataset& traded, const ReadRules& rules);

/// Which of the data is traded, and what else the strategy reads.
struct MarketFlags {
  std::vector<std::string> pairs;  ///< Empty for all.
  std::filesystem::path pair_file;
  PairListRules pair_list;
  std::vector<std::filesystem::path> watched_files;
  std::vector<std::filesystem::path> column_files;
  std::string currency;  ///< The account's. Empty for the pairs' quote currency.

  std::vector<ColumnSeries> given_columns;  ///< In place of files, from Python.

  void declare(Command& command, DataFlags& data);
  /// Once all flags are in: only a margin account can be in another currency.
  void adjust(AccountSettings& terms) const;
  /// Once all flags are in: finds the files of folders and of the store.
  void settle(DataFlags& data, const StrategyModule& strategy);
  Inputs load(const DataFlags& data, const StrategyModule& strategy) const;

  /// Every file that it or `data` reads.
  std::vector<std::filesystem::path> files(const DataFlags& data) const;
};

}  // namespace lockstep
