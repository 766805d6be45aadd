#pragma once

#include "daemon/inputs/column_files.hpp"
#include "daemon/journal/journal.hpp"
#include "daemon/journal/reader.hpp"

namespace lockstep {

/// Journals the column values that arrived or changed after their candle had been decided.
class LateColumns {
 public:
  explicit LateColumns(ColumnFiles files) : files_(std::move(files)) {}

  /// Goes through the latest traded candles, if the files have been read since it last did. A file
  /// that no longer reaches back to a candle says nothing of it.
  void look(Journal& journal, JournalReader& reader, const Settings& settings);

 private:
  ColumnFiles files_;
  std::int64_t seen_edition_ = 0;
};

}  // namespace lockstep
