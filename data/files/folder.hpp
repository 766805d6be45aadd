// Choosing among the files of a folder or a zip.
#pragma once

#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "data/formats/reading.hpp"
#include "strategy/candle.hpp"

namespace lockstep {

/// What is wanted of a folder or a zip, which may hold much else.
struct Wanted {
  std::vector<std::string> pairs;  ///< Empty for all.
  std::optional<Millis> timeframe;
};

/// The coarsest that `wanted` can be made from.
std::optional<Millis> best_timeframe(std::span<const Millis> offered, Millis wanted);

/// Those whose names do not rule them out. The rest are noted under `container`.
std::vector<std::filesystem::path> choose_by_name(std::vector<std::filesystem::path> names,
                                                  const Wanted& wanted, Reading& container);

/// Whether its name promises candles, so that anything else in it is a fault.
bool must_hold_candles(const std::filesystem::path& file);

/// Files stay, and a folder gives way to its candle files, or else to those of its subfolders.
std::vector<std::filesystem::path> expand_folders(std::span<const std::filesystem::path> paths,
                                                  const Wanted& wanted, std::vector<Note>& notes);

}  // namespace lockstep
