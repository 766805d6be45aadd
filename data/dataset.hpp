#pragma once

#include <filesystem>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "data/files/candle_run.hpp"
#include "kernels/model/market.hpp"

namespace lockstep {

/// Pairs on one timeframe that can share a wallet.
struct Dataset {
  std::vector<Series> series;
  Millis timeframe = 0;
  std::vector<std::string> warnings;         ///< The warnings that were logged while reading.
  std::map<std::string, FileClock> datings;  ///< Each pair's CandleRun::dating.
};

/// Joins one or more runs into a dataset. Throws an InputError unless they can be traded together.
Dataset dataset_of(std::vector<CandleRun> runs);

/// Reads candle files into a dataset, and logs any warnings.
Dataset load_dataset(std::span<const std::filesystem::path> files, const DataRequest& request = {},
                     std::span<const Frame> frames = {});

/// Throws an InputError if a candle of `other` begins inside a candle of `one`, since a strategy
/// could then act on a candle that has not closed yet.
void check_same_grid(const Series& one, const Series& other, Millis timeframe);

/// Shifts the finer candles as the daily ones of `coarse` were shifted to their dates, so that the
/// two line up.
void date_alike(Dataset& finer, const Dataset& coarse);

/// Fills each gap with flat candles at the previous close, with no volume. Throws an InputError if
/// a pair would need both more than a million and more than ten for each real candle.
void fill_gaps(Dataset& dataset);

}  // namespace lockstep
