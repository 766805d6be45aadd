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

/// Throws an InputError unless it can name a folder of the store.
std::string source_of_text(std::string_view text);

/// Where the "bid" or "ask" candles lie that go with a stored file. A source named "oanda/bid"
/// writes there.
inline std::filesystem::path file_of_side(const std::filesystem::path& file,
                                          std::string_view side) {
  return file.parent_path() / side / file.filename();
}

/// A folder of candles, by source, pair and timeframe. Processes may read and write it at once.
class Store {
 public:
  explicit Store(std::filesystem::path folder) : folder_(std::move(folder)) {}

  /// LOCKSTEP_STORE, or else under XDG_DATA_HOME or HOME. Empty when none is set.
  static std::filesystem::path usual_folder();

  const std::filesystem::path& folder() const { return folder_; }
  std::filesystem::path file_of(std::string_view source, std::string_view pair,
                                Millis timeframe) const;

  /// Of one pair, or of all. A damaged file is an InputError, or with `faults` a line there.
  std::vector<StoredSeries> list(std::string_view pair = {},
                                 std::vector<std::string>* faults = nullptr) const;

  /// The file of that timeframe, or else the longest that it can be made from. Throws an InputError
  /// when there is none, or when `source` or `timeframe` is left out and there is a choice.
  StoredSeries find(std::string_view pair, std::optional<Millis> timeframe,
                    std::string_view source) const;

  /// All or nothing, also through a crash. `asked` joins SeriesIndex::asked. For the rule on
  /// duplicates, the stored candle is the first. Returns how many candles are new.
  std::size_t add(std::string_view source, CandleRun run, Reading& reading,
                  std::vector<TimeSpan> asked = {}, bool replaces = false) const;

 private:
  std::filesystem::path folder_;
};

}  // namespace lockstep
