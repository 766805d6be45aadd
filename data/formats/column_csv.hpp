// Reads the CSV files of outside data, such as funding rates, that strategies see as columns.
#pragma once

#include <filesystem>
#include <span>
#include <vector>

#include "data/formats/reading.hpp"
#include "kernels/model/market.hpp"

namespace lockstep {

struct ColumnRequest {
  ReadRules rules;  ///< Only the rules for times and numbers apply.
  /// Each pair's CandleRun::dating, if the candles are a day or longer. Values are shifted along
  /// with them.
  std::vector<FileClock> datings;
  std::vector<Note>* notes = nullptr;
};

/// Reads whichever of the named columns each file has, as docs/strategies.md describes. Throws an
/// InputError with the file, the line and the fix.
std::vector<ColumnSeries> read_column_files(std::span<const std::filesystem::path> files,
                                            std::span<const char* const> names,
                                            const ColumnRequest& request = {});

}  // namespace lockstep
