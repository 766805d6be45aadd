// How each pair's strategy passes from one epoch to the next. The daemon and the backtests that
// follow it all go through this, so that they stay alike.
#pragma once

#include <optional>

#include "backtest/adapt/warming.hpp"
#include "daemon/journal/reader.hpp"

namespace lockstep {

/// Whether a state of the strategy goes on as it is. Costs, slots, capital and other pairs do not
/// concern it.
bool has_same_strategy(const Epoch& earlier, const Epoch& later);

class Succession {
 public:
  /// `start` is that of the epoch, or later when a state no longer fits the program.
  Succession(JournalReader& journal, const Epoch& epoch, Millis start, bool is_promotion);

  /// The daemon's own positions in that pair, as far back as the successor is shown them.
  PositionHistory live_history(std::size_t pair);
  Millis first_candle(const PositionHistory& history) const {
    return successor_.first_candle(history);
  }
  /// See Successor::take_over().
  SavedState take_over(std::size_t pair, const PositionHistory& history,
                       const PositionState<double>& held, Plan& plan);

 private:
  JournalReader& journal_;
  const Epoch& epoch_;
  Successor successor_;
  std::optional<Market> recent_;  ///< One warm-up of all pairs, which is enough for most of them.
};

}  // namespace lockstep
