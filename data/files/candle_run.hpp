// Reads files into runs of candles, one run for each pair and timeframe.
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
  std::string origin;           ///< The name of its first file, for messages.
  bool is_row_for_row = false;  ///< Whether candle n is row n of one Frame, for every n.
  /// The file's clock. It is reset once the candles have been moved to their dates.
  FileClock clock;
  /// For daily and longer candles that were moved to midnight in UTC: the clock that converts a
  /// real moment to their time line. At a candle's real close it shows the end of the candle's
  /// date.
  FileClock dating;
};

/// One pair's candles or columns in a table from another program, such as a pandas DataFrame.
struct Frame {
  std::string pair;
  Table table;
};

struct DataRequest {
  Wanted wanted;
  ReadRules rules;
  std::string pair;        ///< The pair of all the files, in place of what their names say.
  Millis stored_from = 0;  ///< In a file of the store, candles before this are not read.
  std::function<void(double)> on_progress;
  /// For messages: the strategy that the wanted timeframe comes from, if the user named none.
  std::string written_for;
};

/// Returns the runs in the order of the files. Files of one pair and timeframe are joined. If the
/// request names a timeframe, each pair gets one run, of that timeframe.
std::vector<CandleRun> read_runs(std::span<const std::filesystem::path> files,
                                 const DataRequest& request, std::vector<Note>& notes);
/// Reads the frames after the files, and by the same rules.
std::vector<CandleRun> read_runs(std::span<const std::filesystem::path> files,
                                 std::span<const Frame> frames, const DataRequest& request,
                                 std::vector<Note>& notes);

/// Formats one line for each note. The same note on many files becomes a single line.
std::vector<std::string> describe_notes(std::span<const Note> notes);
/// Logs the notes that are warnings, and returns their lines.
std::vector<std::string> log_warnings(std::span<const Note> notes);

}  // namespace lockstep
