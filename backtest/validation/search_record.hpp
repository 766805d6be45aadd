// A user's record of searches, so that none is forgotten by a later verdict. See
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
  std::string id;  ///< The same for a search that is repeated or resumed.
  std::string command;
  // Strategies count as the same if any of these three is, and is not empty.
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

/// Several processes may use one at once. Every failure is a std::runtime_error.
class SearchRecord {
 public:
  /// LOCKSTEP_SEARCHES, or else in the user's data folder. None if that variable is `off`.
  static std::optional<std::filesystem::path> usual_file();

  /// Makes it if it is not there.
  explicit SearchRecord(const std::filesystem::path& file);

  /// In the place of one with the same id, unless that one got further.
  void put(const RecordedSearch& search);
  /// Adds to the one with the same id, once for each `digest`, so that many small sweeps take
  /// little room. `luck` is asked only for a new one.
  void add_sweep(RecordedSearch sweep, const std::string& digest,
                 const std::function<BestByLuck()>& luck);

  /// All others of its strategy on its candles.
  EarlierSearches beside(const RecordedSearch& search);

 private:
  Database database_;
};

}  // namespace lockstep
