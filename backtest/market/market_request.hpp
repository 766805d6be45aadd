#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "backtest/market/dataset_request.hpp"
#include "backtest/market/pair_list.hpp"
#include "data/formats/column_csv.hpp"
#include "kernels/module.hpp"

namespace lockstep {

/// Everything that a strategy is run on, loaded but not yet lined up row by row.
struct MarketInputs {
  Dataset traded;
  std::vector<Series> others;  ///< The pairs that the strategy watches, in its order.
  std::vector<ColumnSeries> columns;
  PairListRules pair_list;
  std::vector<Series> rates;  ///< The candles of Conversion::sources(), in that order.
};

/// Says how to read the column files that go with the `traded` candles.
ColumnRequest column_request_for(Dataset& traded, const ReadRules& rules);

/// Which pairs of a dataset are traded, and what else the strategy reads.
struct MarketRequest {
  std::vector<std::string> pairs;  ///< If this is empty, every pair is traded.
  std::filesystem::path pair_file;
  PairListRules pair_list;
  std::vector<std::filesystem::path> watched_files;
  std::vector<Frame> watched_frames;
  std::vector<std::filesystem::path> column_files;
  std::vector<Frame> column_frames;  ///< One that names no pair is read as a file is.
  /// In place of column files: [frame * columns + column][row of that frame].
  std::vector<std::vector<double>> columns_by_row;
  std::string currency;  ///< The account's currency. If empty, it is the pairs' quote currency.

  /// Turns a cash account into a margin account of leverage 1 if `currency` is given, since a cash
  /// account cannot hold another currency than its pairs'.
  void adjust(AccountSettings& account) const;
  /// Resolves `data`, and finds the files of the watched pairs in folders or in the store.
  void resolve(DatasetRequest& data, const StrategyModule& strategy);
  MarketInputs load(const DatasetRequest& data, const StrategyModule& strategy) const;

  /// Every file that this request or `data` reads.
  std::vector<std::filesystem::path> files(const DatasetRequest& data) const;
};

}  // namespace lockstep
