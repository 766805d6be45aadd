// Passes each pair's strategy from one epoch to the next. The daemon and the backtests that
// follow it all go through this, so that they stay alike.
#pragma once

#include <optional>

#include "backtest/adapt/warming.hpp"
#include "daemon/journal/reader.hpp"

namespace lockstep {

/// Whether a saved state of the strategy can go on into the later epoch. Changes of costs, slots,
/// capital and other pairs do not prevent that.
bool has_same_strategy(const Epoch& earlier, const Epoch& later);

class StrategyHandover {
 public:
  /// `start` is the epoch's start, or a later time if an upgrade has made the saved states useless.
  StrategyHandover(JournalReader& journal, const Epoch& epoch, Millis start, bool is_promotion);

  /// The daemon's own positions in that pair, as far back as the new strategy is shown them.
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
  std::optional<Market> recent_;  ///< The warm-up of all pairs, read once.
};

}  // namespace lockstep
