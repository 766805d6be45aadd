#pragma once

#include <map>

#include "daemon/inputs/column_files.hpp"
#include "exchange/core/market_events.hpp"

namespace lockstep {

/// Decides whether a bar waits for values that another program writes just after its close. It
/// never blocks, and has no clock of its own.
class ColumnWait {
 public:
  /// `longest` counts from the close, and 0 turns waiting off.
  ColumnWait(ColumnFiles files, Millis longest, Millis timeframe);

  /// Call this again until it returns false. `now` may be of any steady clock.
  bool holds_back(const Bar& bar, Millis now);

 private:
  /// The waits for one column that have been in vain since its latest row.
  struct Misses {
    Millis latest_row = 0;
    int count = 0;
  };

  Misses& misses_of(const ColumnSeries& column);
  std::vector<const ColumnSeries*> awaited_columns(const Bar& bar);

  ColumnFiles files_;
  Millis longest_;
  Millis timeframe_;
  std::optional<Millis> candle_;
  Millis deadline_ = 0;
  std::map<std::pair<std::string, std::string>, Misses> misses_;  ///< By name and pair.
};

}  // namespace lockstep
