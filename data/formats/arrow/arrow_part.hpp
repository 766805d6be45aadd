// Reads and writes Feather and Parquet through a plugin, which is loaded only when it is needed.
#pragma once

#include <cstdint>
#include <filesystem>
#include <span>

#include "data/formats/table.hpp"

namespace lockstep {

/// What lockstep-arrow.so exports. Its functions throw std::runtime_error.
struct ArrowPart {
  static constexpr int current_version = 1;

  int version;
  Table (*read)(const std::filesystem::path& file, TableFormat format, std::int64_t most_bytes);
  std::string (*write)(std::span<const Candle> candles, TableFormat format);
};

/// Loads the plugin. If it is missing, this throws an InputError that says what to install.
const ArrowPart& arrow_part();

/// Replaces the plugin, for a host such as Python that has its own Arrow. Call it before any other
/// thread starts.
void use_arrow_part(const ArrowPart& part);

}  // namespace lockstep
