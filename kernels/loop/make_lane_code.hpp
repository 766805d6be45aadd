// Compiles the LaneCode of one instruction set.
#pragma once

#include <new>

#include "kernels/loop/coasting.hpp"
#include "kernels/loop/paths.hpp"

namespace lockstep::inline backtester {

template <class Real>
// NOLINTNEXTLINE(readability-non-const-parameter): the block writes through it later
void start_lanes(const Job& job, const Block& block, double* daily_returns, bool at_market) {
  auto* const progress =
      new (block.progress) LaneProgress<Real>{EquityStats<Real>(job.terms.cash), at_market};
  progress->stats.daily_returns = daily_returns;
  for (int pair = 0; pair < job.pairs; ++pair)
    new (static_cast<PendingOrders<Real>*>(block.pending) + pair) PendingOrders<Real>{};
}

template <class Real>
void coast_through(const Job& job, const Block& block, const Tile& tile, CoastFunctions coast) {
  Coasting<Real> loop(job, block, tile, coast);
  if (!tile.trades) {
    loop.warm_up();
  } else if (job.is_one_plain_pair()) {
    loop.trade_one_pair();
  } else if (tile.equity_needed == nullptr) {
    loop.template trade_portfolio<AccountKind::cash_longs>();
  } else {
    loop.template trade_portfolio<AccountKind::with_closeouts>();
  }
}

template <class Real>
void finish_lanes(const Job& job, const Block& block, const Tile& last, Summary* summaries) {
  auto& progress = *static_cast<LaneProgress<Real>*>(block.progress);
  const Ledger& ledger = *block.ledger;
  if (last.trades) {
    Coasting<Real>(job, block, last, {}).settle_last_row();
    const Valuation<Real, 1, false, true> valuation(job, ledger.cash, ledger.positions);
    progress.stats.record(valuation.equity(last.first));
    progress.stats.end_day();
  }
  progress.stats.drawdown.measure_fall();
  for (int set = 0; set < block.sets; ++set) {
    summaries[set] = summary_of(
        progress.stats,
        progress.at_market ? progress.accounts.totals.in_lane(set) : ledger.accounts[set].totals,
        set);
  }
}

template <class Real>
LOCKSTEP_OUT_OF_LINE Job draw_path(const Job& job, std::size_t set, void* room) {
  constexpr int batch = 128;
  return PathMaker<Real, batch>(job, set, room).draw();
}

template <class Real>
void gather_lanes(const double* from, const int* offsets, std::size_t count, double* to) {
  constexpr int lanes = lane_count<Real>;
  int own[lanes];  // NOLINT(modernize-avoid-c-arrays): see pack.hpp
  bool are_equal = true;
  for (int index = 0; index < lanes; ++index) {
    own[index] = offsets[index];
    are_equal = are_equal && offsets[index] == *offsets;
  }
  auto* const values = reinterpret_cast<Real*>(to);
  if (are_equal) {
    for (std::size_t index = 0; index < count; ++index)
      values[index] = Real(from[index * lanes + *own]);
  } else if constexpr (lanes > 1) {
    for (std::size_t index = 0; index < count; ++index)
      values[index] = Real::gather(from + index * lanes, own, 0, ~0);
  }
}

template <class Real>
constexpr LaneCode make_lane_code() {
  return {.progress_size = sizeof(LaneProgress<Real>),
          .pending_size = sizeof(PendingOrders<Real>),
          .start = &start_lanes<Real>,
          .coast_through = &coast_through<Real>,
          .finish = &finish_lanes<Real>,
          .draw_path = &draw_path<Real>,
          .gather = &gather_lanes<Real>};
}

}  // namespace lockstep::inline backtester
