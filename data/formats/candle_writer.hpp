#pragma once

#include <array>
#include <filesystem>
#include <iosfwd>
#include <span>

#include "base/names.hpp"
#include "strategy/candle.hpp"

namespace lockstep {

enum class CandleFormat : std::uint8_t { csv, csv_gz, json, json_gz, feather, parquet };
/// Also their files' extensions.
template <>
inline constexpr std::array enum_names<CandleFormat>{"csv",     "csv.gz",  "json",
                                                     "json.gz", "feather", "parquet"};

std::optional<CandleFormat> format_in_name(const std::filesystem::path& file);

/// Numbers read back to the same double. All but CSV are laid out as freqtrade's files are.
void write_candles(std::ostream& out, std::span<const Candle> candles, CandleFormat format);

}  // namespace lockstep
