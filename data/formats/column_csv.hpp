#pragma once

#include <filesystem>
#include <span>
#include <vector>

#include "data/formats/reading.hpp"
#include "kernels/model/market.hpp"

namespace lockstep {

struct ColumnRequest {
  ReadRules rules;  ///< Of these, those for times and numbers count.
  /// For candles of a day or more: each pair's CandleRun::dating. Values move along with them.
  std::vector<FileClock> datings;
  std::vector<Note>* notes = nullptr;
};

/// Reads those of the named columns that each file has: see docs/strategies.md. Throws an
/// InputError with the file, the line and the mend.
std::vector<ColumnSeries> read_column_files(std::span<const std::filesystem::path> files,
                                            std::span<const char* const> names,
                                            const ColumnRequest& request = {});

}  // namespace lockstep
