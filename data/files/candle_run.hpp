// From files to whole runs of candles, one for each pair and timeframe.
#pragma once

#include <filesystem>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "data/files/folder.hpp"
#include "data/formats/table.hpp"

namespace lockstep {

struct CandleRun {
  std::string pair;
  Millis timeframe = 0;
  std::vector<Candle> candles;
  std::string origin;           ///< Its first file, for messages.
  bool is_row_for_row = false;  ///< Each row of one frame is the candle at its place.
  FileClock clock;              ///< Of its file, until its candles are dated.
  /// For candles that were moved to their dates: it shows the date's end when a candle closed.
  FileClock dating;
};

/// Candles that a program hands over.
struct Frame {
  std::string pair;
  Table table;
};

struct DataRequest {
  Wanted wanted;
  ReadRules rules;
  std::string pair;        ///< For all the files, in place of what their names tell.
  Millis stored_from = 0;  ///< Of a file of the store, earlier candles are not read.
  std::function<void(double)> on_progress;
};

/// In the order of the files. Files of one pair and timeframe are joined. If a timeframe is wanted,
/// each pair has that one alone.
std::vector<CandleRun> read_runs(std::span<const std::filesystem::path> files,
                                 const DataRequest& request, std::vector<Note>& notes);
std::vector<CandleRun> read_runs(std::span<const Frame> frames, const DataRequest& request,
                                 std::vector<Note>& notes);

/// A line for each, but one for what holds for many files.
std::vector<std::string> describe_notes(std::span<const Note> notes);
/// Also returns them.
std::vector<std::string> log_warnings(std::span<const Note> notes);

}  // namespace lockstep
