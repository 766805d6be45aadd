#pragma once

#include <filesystem>
#include <memory>
#include <vector>

#include "backtest/market/inputs.hpp"
#include "data/formats/column_csv.hpp"

namespace lockstep {

/// Files of columns, which another program may add to while the daemon runs. Copies share what has
/// been read. A file that cannot be read again is logged, and leaves the earlier values in place.
class ColumnFiles {
 public:
  ColumnFiles() = default;
  /// Throws an InputError unless they hold the strategy's columns for these pairs.
  ColumnFiles(std::vector<std::filesystem::path> files, const StrategyModule& strategy,
              std::vector<std::string> pairs, ColumnRequest request = {});

  bool are_given() const { return state_ != nullptr; }

  /// Has another thread read the files if they have changed, and returns false until it is done.
  bool refresh();
  /// Gives the values at a close, as [pair][column], from the files as they are now.
  std::vector<double> values_before(Millis close);

  /// The columns as last read, valid until refresh() or values_before(). It needs are_given().
  const ColumnLookup& lookup() const;
  /// How many columns the strategy reads. It needs are_given().
  std::size_t columns() const;
  /// This count rises each time that the files have been read.
  std::int64_t edition() const;

 private:
  struct State;
  std::shared_ptr<State> state_;
};

}  // namespace lockstep
