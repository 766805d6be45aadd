// Writes candles to a file in any of the formats of `lockstep data export`.
#pragma once

#include <array>
#include <filesystem>
#include <iosfwd>
#include <span>

#include "base/names.hpp"
#include "strategy/candle.hpp"

namespace lockstep {

enum class CandleFormat : std::uint8_t { csv, csv_gz, json, json_gz, feather, parquet };
/// These names are also the files' extensions.
template <>
inline constexpr std::array enum_names<CandleFormat>{"csv",     "csv.gz",  "json",
                                                     "json.gz", "feather", "parquet"};

std::optional<CandleFormat> format_in_name(const std::filesystem::path& file);

/// Every number reads back as the same double. All formats but CSV are laid out as freqtrade's are.
void write_candles(std::ostream& out, std::span<const Candle> candles, CandleFormat format);

}  // namespace lockstep
