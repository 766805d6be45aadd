#pragma once

#include <vector>

#include "kernels/sweep/series_pool.hpp"
#include "kernels/sweep/tally.hpp"

namespace lockstep {

/// Parameter sets that one thread takes through the candles together, a tile at a time, so that
/// they share the tile and their series. RunningSets explains advance() and summaries().
class SetGroup {
 public:
  /// Only measures. start() takes the memory.
  SetGroup(const Kernel& kernel, const Job& job, ParamSets sets);

  /// The most memory that the group can take: at rest, and on top of that while it advances.
  std::size_t resting_bytes() const { return resting_bytes_; }
  std::size_t tile_bytes() const { return tile_rows_ * row_bytes_ + saved_bytes_; }
  std::size_t bytes() const { return resting_bytes() + tile_bytes(); }

  /// Keeps the returns of that many days. `log` receives the first set's trades.
  void start(const Job& job, std::size_t days = 0, TradeLog* log = nullptr);
  void advance(const Job& job, Tally* tally = nullptr);
  std::vector<Summary> summaries(const Job& job) const;

  /// The last day's is there only after summaries().
  double daily_return(std::size_t set, std::size_t day);

 private:
  /// The memory of a block that trading changes, and that summaries() therefore copies.
  struct Accounts {
    LedgerStore store;
    AlignedDoubles progress;
    AlignedDoubles pending;
  };
  /// All that a tile changes in a block.
  struct State {
    AlignedDoubles strategies;
    AlignedDoubles arena;
    Accounts accounts;
  };
  struct Memory {
    std::size_t window_slots = 0;
    AlignedDoubles daily_returns;
    State state;
    /// A block that has met a close-out goes row by row for some tiles, and for more each time.
    int tiles_to_wait = 0;
    int next_wait = 0;
  };

  void measure(const Job& job);
  Block sets_of(std::size_t index) const;
  Block with_accounts(std::size_t index, Accounts& accounts) const;
  Block block_at(std::size_t index);
  std::size_t state_bytes(const Memory& memory, std::size_t pairs) const;
  /// `saved` is room for a copy.
  void trade_with_closeouts(const Job& job, Block block, const Tile& tile, Memory& memory,
                            State& saved) const;

  const Kernel* kernel_;
  const LaneCode* code_;
  ParamSets sets_;
  bool has_closeouts_;
  std::vector<Memory> blocks_;
  std::vector<SeriesPool> pools_;  ///< [series]
  std::size_t resting_bytes_ = 0;
  std::size_t row_bytes_ = 0;
  std::size_t tile_rows_ = 0;
  std::size_t saved_bytes_ = 0;
};

/// How many sets make a group. A large one shares more, and small ones keep the threads even.
std::size_t sets_in_a_group(const Backend& backend, const Job& job, std::size_t sets);

}  // namespace lockstep
