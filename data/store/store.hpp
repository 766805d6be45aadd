#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "data/files/candle_run.hpp"
#include "data/store/series_file.hpp"

namespace lockstep {

inline constexpr std::string_view imported_source = "imported";

struct StoredSeries {
  std::string source;
  std::filesystem::path file;
  SeriesIndex index;
};

/// Checks a source's name. Throws an InputError unless it can name a folder of the store.
std::string source_of_text(std::string_view text);

/// The file of the "bid" or "ask" candles that go with a stored file. A source named like
/// "oanda/bid" writes there.
inline std::filesystem::path file_of_side(const std::filesystem::path& file,
                                          std::string_view side) {
  return file.parent_path() / side / file.filename();
}

/// The candle store: a folder with one file for each source, pair and timeframe. Several processes
/// may read and write it at once.
class Store {
 public:
  explicit Store(std::filesystem::path folder) : folder_(std::move(folder)) {}

  /// The default folder: LOCKSTEP_STORE, or else one under XDG_DATA_HOME or HOME. It is empty if
  /// none is set.
  static std::filesystem::path usual_folder();

  const std::filesystem::path& folder() const { return folder_; }
  std::filesystem::path file_of(std::string_view source, std::string_view pair,
                                Millis timeframe) const;

  /// Lists the series of one pair, or of all. A damaged file throws an InputError, unless `faults`
  /// is given to collect the messages.
  std::vector<StoredSeries> list(std::string_view pair = {},
                                 std::vector<std::string>* faults = nullptr) const;

  /// Finds the series of that timeframe, or else the longest that it can be made from. Throws an
  /// InputError if there is none, or if `source` or `timeframe` is left out and several would fit.
  StoredSeries find(std::string_view pair, std::optional<Millis> timeframe,
                    std::string_view source) const;

  /// Adds candles atomically, even across a crash, and returns how many were new. `asked` is added
  /// to SeriesIndex::asked. For --duplicates, the stored candle counts as the first.
  std::size_t add(std::string_view source, CandleRun run, Reading& reading,
                  std::vector<TimeSpan> asked = {}, bool replaces = false) const;

 private:
  std::filesystem::path folder_;
};

}  // namespace lockstep
