#pragma once

#include "kernels/execution/market_fills.hpp"
#include "kernels/loop/equity_stats.hpp"

namespace lockstep::inline backtester {

/// What a block carries from one tile to the next, besides its strategies and its ledger.
template <class Real>
struct LaneProgress {
  EquityStats<Real> stats;
  bool at_market;  ///< Whether MarketFills books the fills, in `accounts`.
  MarketAccounts<Real> accounts = {};
};

template <class Real>
LOCKSTEP_FN Summary summary_of(const EquityStats<Real>& stats, const Totals<double>& totals,
                               int index) {
  return {.final_equity = lane(stats.equity, index),
          .max_drawdown = lane(stats.drawdown.deepest, index),
          .trades = totals.trades,
          .wins = totals.wins,
          .skipped_entries = totals.skipped_entries,
          .gross_profit = totals.gross_profit,
          .gross_loss = totals.gross_loss,
          .fees = totals.fees,
          .days = stats.days,
          .daily_mean = lane(stats.daily_mean, index),
          .daily_squared_deviations = lane(stats.daily_squared_deviations, index),
          .daily_squared_losses = lane(stats.daily_squared_losses, index)};
}

}  // namespace lockstep::inline backtester
