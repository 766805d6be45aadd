#pragma once

#include <filesystem>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "kernels/market.hpp"

namespace lockstep {

/// Pairs on one timeframe that can share a wallet.
struct Dataset {
  std::vector<Series> series;
  Millis timeframe = 0;
};

/// One pair a file. `on_progress` is told the
/// share that has been read.
Dataset load_dataset(std::span<const std::filesystem::path> files,
                     const std::function<void(double)>& on_progress = {});

/// "BTC/USDT" for BTC_USDT-5m.csv.gz. A name that does not tell two assets is kept as it is.
std::string pair_of_file(const std::filesystem::path& file);

/// Throws an InputError when a candle of one begins inside a candle of the other, which would let
/// one pair act on what the other has not closed yet.
void check_same_grid(const Series& one, const Series& other, Millis timeframe);

/// Puts a flat candle at the previous close, with no volume, into each hole.
void fill_gaps(Dataset& dataset);

}  // namespace lockstep
