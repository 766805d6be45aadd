// A user's record of past searches, so that a later verdict counts their trials too. See
// docs/overfitting.md.
#pragma once

#include <filesystem>
#include <functional>
#include <optional>

#include "backtest/validation/statistics/edge.hpp"
#include "backtest/validation/statistics/footprint.hpp"
#include "base/system/sqlite.hpp"

namespace lockstep {

struct RecordedSearch {
  std::string id;  ///< A search keeps its id when it is repeated or resumed.
  std::string command;
  // Two searches are of the same strategy if any of these three is equal and not empty.
  std::string strategy;
  std::string strategy_file;
  std::string param_names;

  Footprint footprint;
  Millis from = 0;
  Millis to = 0;
  Millis holdout_to = 0;  ///< The hold-out starts at `to`.
  double trials = 0;
  bool is_finished = false;
  BestByLuck luck;
};

/// The record's SQLite file. Several processes may use it at once. Every failure is a
/// std::runtime_error.
class SearchRecord {
 public:
  /// Returns the path in LOCKSTEP_SEARCHES, or else searches.db in the user's data folder. Returns
  /// nothing if the variable is `off`.
  static std::optional<std::filesystem::path> usual_file();

  /// Creates the file if it is missing.
  explicit SearchRecord(const std::filesystem::path& file);

  /// Stores `search`, replacing the one with the same id unless that one got further.
  void put(const RecordedSearch& search);
  /// Adds the sweep's trials to the entry with the same id, so that many small sweeps take little
  /// room. A `digest` that was seen before is skipped, and `luck` is then not called.
  void add_sweep(RecordedSearch sweep, const std::string& digest,
                 const std::function<BestByLuck()>& luck);

  /// Sums up the other searches of the same strategy on the same candles.
  EarlierSearches beside(const RecordedSearch& search);

 private:
  Database database_;
};

}  // namespace lockstep
