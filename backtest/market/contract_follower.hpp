#pragma once

#include <optional>
#include <vector>

#include "kernels/model/contract_cell.hpp"
#include "strategy/candle.hpp"

namespace lockstep {

/// Makes one perpetual's ContractCells row by row, for the backtest and for the daemon. What
/// happens within a gap in the pair's candles goes into the cell of its next candle.
class ContractFollower {
 public:
  explicit ContractFollower(Millis mark_timeframe, const ContractFacts& facts = {})
      : mark_timeframe_(mark_timeframe), facts_(facts) {}

  /// Takes a settlement from before the first row, which is shown but not paid.
  void add_earlier(const FundingRate& settled);
  /// Returns false for a settlement that is no later than the one before, and ignores it.
  bool add(const FundingRate& settled);
  /// Takes a mark candle from a time for which the pair has no candle.
  void add_gap_mark(const Candle& mark) { gap_marks_.push_back(mark); }
  /// Ends a row. `candle` may be a placeholder, and it stands in for a mark that is missing.
  ContractCell next(const Candle& candle, const std::optional<Candle>& mark);

 private:
  Millis mark_timeframe_;
  ContractFacts facts_;
  Millis latest_ = -1;
  // These two are since the close of the latest candle.
  std::vector<FundingRate> unpaid_;
  std::vector<Candle> gap_marks_;
};

}  // namespace lockstep
