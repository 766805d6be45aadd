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
  std::vector<TimeSpan> asked;  ///< The venue has no candles there but those in the file.
  std::vector<BlockEntry> blocks;

  std::size_t count() const;
  /// What stands in a file before its blocks.
  std::string heading() const;
};

/// It goes on seeing the file as it was opened, whatever replaces it. Failures are InputErrors.
class SeriesFile {
 public:
  explicit SeriesFile(const std::filesystem::path& file);

  const SeriesIndex& index() const { return index_; }
  std::vector<Candle> read(const TimeSpan& span = {0, end_of_time});
  std::string packed_block(std::size_t block);
  /// Of the candles within `span`, so that others can be added.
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
