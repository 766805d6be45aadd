// Reads a candle file's pair and timeframe from its name. docs/data.md lists the spellings.
#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "strategy/candle.hpp"

namespace lockstep {

/// Returns "BTC/USDT" for BTC_USDT-5m.csv.gz or BTCUSDT-5m-2024-01.zip, for example.
std::optional<std::string> pair_in_name(const std::filesystem::path& file);

/// Like pair_in_name(), but it falls back on the file's name without its extension.
std::string pair_of_file(const std::filesystem::path& file);

std::optional<Millis> timeframe_in_name(const std::filesystem::path& file);

/// Names a file as freqtrade does, such as "BTC_USDT-5m".
std::string file_stem_for(std::string_view pair, Millis timeframe);

/// Whether a folder's file of this name is worth opening.
bool may_hold_candles(const std::filesystem::path& file);

/// Whether the name is that of other data which freqtrade or Binance keep beside candles, such as
/// trades.
bool is_other_data(const std::filesystem::path& file);

bool is_named_as_text(const std::filesystem::path& file);
bool is_named_as_histdata(const std::filesystem::path& file);

}  // namespace lockstep
