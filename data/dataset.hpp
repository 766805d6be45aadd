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
  std::vector<std::string> warnings;         ///< Of the reading, as they were logged.
  std::map<std::string, FileClock> datings;  ///< By pair: CandleRun::dating.
};

/// Of at least one. Throws an InputError unless they can be traded together.
Dataset dataset_of(std::vector<CandleRun> runs);

/// Logs the warnings of the reading.
Dataset load_dataset(std::span<const std::filesystem::path> files, const DataRequest& request = {});

/// Throws an InputError when a candle of one begins inside a candle of the other, which would let
/// one pair act on what the other has not closed yet.
void check_same_grid(const Series& one, const Series& other, Millis timeframe);

/// Moves finer candles as those of `coarse` were moved to their dates, so that the two line up.
void date_alike(Dataset& finer, const Dataset& coarse);

/// Puts a flat candle at the previous close, with no volume, into each hole. Throws an InputError
/// for more than a million of them, and more than ten for each real one.
void fill_gaps(Dataset& dataset);

}  // namespace lockstep
