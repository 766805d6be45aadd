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

  /// Has another thread read them if they have changed. False for as long as that takes.
  bool refresh();
  /// [pair][column] at a close, from the files as they are now.
  std::vector<double> values_before(Millis close);

  /// What was read last, until the next call of the two above. Only where files are given.
  const ColumnLookup& lookup() const;
  /// How many the strategy reads. The same holds.
  std::size_t columns() const;
  /// Rises each time that they have been read.
  std::int64_t edition() const;

 private:
  struct State;
  std::shared_ptr<State> state_;
};

}  // namespace lockstep
