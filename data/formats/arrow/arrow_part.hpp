// Feather and Parquet, through a library that is loaded only when such a file is met.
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

/// Throws an InputError that says what to install, when the part is not there.
const ArrowPart& arrow_part();

/// For a host that has an Arrow of its own, as Python does. Call it before any other thread starts.
void use_arrow_part(const ArrowPart& part);

}  // namespace lockstep
