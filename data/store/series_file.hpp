// The store's file of one pair and timeframe. The format is in docs/data.md.
#pragma once

#include <filesystem>
#include <fstream>
#include <string>
#include <vector>

#include "base/time/time.hpp"
#include "data/store/spans.hpp"

namespace lockstep {

inline constexpr std::string_view series_magic = "LOCKSTEP CANDLES";
inline constexpr int series_format = 1;

struct BlockEntry {
  Millis first = 0;
  Millis last = 0;
  std::size_t count = 0;
  std::size_t bytes = 0;
  std::uint64_t fingerprint = 0;
};

struct SeriesIndex {
  std::string pair;
  Millis timeframe = 0;
  /// The spans that have been downloaded. Within them, the venue has no candles that the file
  /// lacks.
  std::vector<TimeSpan> asked;
  std::vector<BlockEntry> blocks;

  std::size_t count() const;
  /// The bytes that come before the blocks in a file.
  std::string heading() const;
};

/// Reads one file of the store. It keeps seeing the file that it opened, even if that is replaced.
/// Failures are InputErrors.
class SeriesFile {
 public:
  explicit SeriesFile(const std::filesystem::path& file);

  const SeriesIndex& index() const { return index_; }
  std::vector<Candle> read(const TimeSpan& span = {0, end_of_time});
  std::string packed_block(std::size_t block);
  /// A hash of the candles within `span`, which adding candles outside the span does not change.
  std::string fingerprint(const TimeSpan& span);

 private:
  [[noreturn]] void refuse(std::string_view fault) const;
  void read_index(std::uintmax_t file_bytes);

  std::string name_;
  std::ifstream in_;
  SeriesIndex index_;
  std::vector<std::streamoff> starts_;  ///< [block]
};

}  // namespace lockstep
