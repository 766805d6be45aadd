// What a candle file's name tells. The spellings are listed in docs/data.md.
#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "strategy/candle.hpp"

namespace lockstep {

/// "BTC/USDT" for BTC_USDT-5m.csv.gz or BTCUSDT-5m-2024-01.zip.
std::optional<std::string> pair_in_name(const std::filesystem::path& file);

/// The same, or else the name as it is.
std::string pair_of_file(const std::filesystem::path& file);

std::optional<Millis> timeframe_in_name(const std::filesystem::path& file);

/// As freqtrade names them: "BTC_USDT-5m".
std::string file_stem_for(std::string_view pair, Millis timeframe);

/// Whether a folder's file of this name is worth opening.
bool may_hold_candles(const std::filesystem::path& file);

/// What freqtrade and Binance keep beside candles, such as trades.
bool is_other_data(const std::filesystem::path& file);

bool is_named_as_text(const std::filesystem::path& file);
bool is_named_as_histdata(const std::filesystem::path& file);

}  // namespace lockstep
