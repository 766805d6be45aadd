// The fast candle loop of a CPU. A pair's position changes only by its own fills, so its strategy
// can coast ahead of the other pairs, in a tight loop, until one of its orders may fill. Those rows
// are then settled in the order of time, and the account is valued between them.
//
// The exception is a close-out, which can end a position that has already coasted past it. If one
// may have come, the tile is given up with DueLanes::met_closeout set. SetGroup then restores the
// block, and loop.hpp takes it through the tile row by row.
#pragma once

#include "kernels/loop/due.hpp"
#include "kernels/loop/due_queue.hpp"
#include "kernels/loop/equity_curve.hpp"
#include "kernels/loop/progress.hpp"
#include "kernels/model/ledger_store.hpp"

namespace lockstep::inline backtester {

/// Takes one block through one tile. Rows count from the tile's first.
template <class Real>
class Coasting {
 public:
  LOCKSTEP_FN Coasting(const Job& job, const Block& block, const Tile& tile,
                       CoastFunctions functions)
      : job_(job),
        block_(block),
        ledger_(*block.ledger),
        tile_(tile),
        coast_(functions),
        progress_(*static_cast<LaneProgress<Real>*>(block.progress)),
        pending_(static_cast<PendingOrders<Real>*>(block.pending)) {}

  /// Feeds the rows to the strategies, and discards their orders.
  LOCKSTEP_OUT_OF_LINE void warm_up() {
    for (run_.pair = 0; run_.pair < job_.pairs; ++run_.pair) {
      for (run_.row = 0; run_.row < tile_.rows;) {
        run_.end = tile_.cell(run_.row, run_.pair).gap;
        if (run_.end == run_.row) {
          ++run_.row;
        } else {
          coast_.flat(block_.states, job_, block_, tile_, run_);
        }
      }
    }
  }

  LOCKSTEP_OUT_OF_LINE void trade_one_pair() {
    EquityCurve<Real, AccountKind::one_plain_pair> curve(ledger_, job_, tile_, progress_.stats);
    const int pair = 0;
    for (std::size_t row = 0; row != tile_.rows; row = run_.row) {
      if (pending_->due != 0) settle<true>(row, &pair, 1);
      coast<true>(row, pair);
      curve.record_run(row, run_.row, open_ != 0);
    }
  }

  template <AccountKind Kind>
  LOCKSTEP_OUT_OF_LINE void trade_portfolio() {
    EquityCurve<Real, Kind> curve(ledger_, job_, tile_, progress_.stats);
    const DueQueue queue(tile_, job_.pairs);
    for (int pair = 0; pair < job_.pairs; ++pair)
      queue.add(pending_[pair].due != 0 ? 0 : next_due_row(0, pair), pair);

    int* const due = tile_.pair_list;
    for (std::size_t row = 0;;) {
      const std::size_t next = queue.take_row(row);
      curve.record_rows(row, next);
      if (next == tile_.rows) return;
      row = next;
      const int count = queue.take_pairs(row, due);
      if (Kind == AccountKind::with_closeouts && ledger_.due_in(0).met_closeout) [[unlikely]] {
        queue.clear(row, due);
        return;
      }
      settle<false>(row, due, count);
      for (int index = 0; index < count; ++index) {
        curve.note_fills(due[index]);
        queue.add(next_due_row(row, due[index]), due[index]);
      }
    }
  }

  /// Settles the job's last row, which must be the tile's first, and closes all positions.
  LOCKSTEP_OUT_OF_LINE void settle_last_row() {
    int count = 0;
    for (int pair = 0; pair < job_.pairs; ++pair) {
      if (pending_[pair].due != 0) tile_.pair_list[count++] = pair;
    }
    ledger_.due_in(0).at_risk = ~LaneSet{0};
    settle<false>(0, tile_.pair_list, count);
    for (int pair = 0; progress_.at_market && pair < job_.pairs; ++pair)
      at_market(0, nullptr, 0).fills(pair).close_at_last_price();
  }

 private:
  LOCKSTEP_FN LaneSet open_lanes(int pair) const {
    return lanes_of(Published<Real>(ledger_.positions, pair).read(Field::quantity) > 0.0);
  }

  /// Runs the pair from a row in which it has a candle, and notes what is due after that.
  template <bool OnePair>
  LOCKSTEP_FN void coast(std::size_t row, int pair) {
    const LaneSet resting = ledger_.due_lanes[pair].resting;
    run_.pair = pair;
    run_.row = row;
    run_.end = resting != 0 ? row + 1 : tile_.cell(row, pair).gap;
    open_ = open_lanes(pair);
    ((open_ | resting) == 0 ? coast_.flat : coast_.any)(block_.states, job_, block_, tile_, run_);

    LaneSet due = run_.due | resting;
    // No one knows the prices after a gap, so every position's levels must be ready for them.
    if (!OnePair && run_.row == run_.end && !is_defined(tile_.cell(run_.row - 1, pair).next_low))
      due |= open_;
    if (due == 0) return;

    PendingOrders<Real>& orders = pending_[pair];
    if (progress_.at_market && (run_.keeps_stop != 0 || !orders.are_at_market(open_)))
        [[unlikely]] {
      stop_filling_at_market();
    }
    const std::size_t signal_row = tile_.first + run_.row - 1;
    const Candle& signal = job_.candles[signal_row * job_.pairs + pair];
    // The fill will read the next candle, but only after the other pairs have caught up.
    if constexpr (!OnePair) __builtin_prefetch(&signal + job_.pairs);
    orders.due = due;
    orders.listed = job_.eligibility_of(signal_row, pair).listed;
    orders.signal_time = signal.time;
    orders.volume = signal.volume;
    if (!progress_.at_market) revise(pair, signal, run_.keeps_stop);
  }

  /// The next row after this settled one that the pair needs settled, or else the tile's end.
  LOCKSTEP_FN std::size_t next_due_row(std::size_t row, int pair) {
    const auto has_candle = [&] { return tile_.cell(row, pair).gap != row; };
    while (row != tile_.rows) {
      if (has_candle()) [[likely]] {
        coast<false>(row, pair);
        row = run_.row;
        if (pending_[pair].due != 0) break;
      } else if (++row != tile_.rows && pending_[pair].due != 0 && has_candle()) {
        break;
      }
    }
    return row;
  }

  LOCKSTEP_FN MarketSettlement<Real> at_market(std::size_t row, const int* pairs, int count) const {
    return {ledger_, job_,     tile_.first + row,  pairs,
            count,   pending_, progress_.accounts, progress_.stats.equity};
  }

  /// The ledger learns of a pair's due lanes only now, since the pair has been coasting ahead.
  template <bool OnePair>
  LOCKSTEP_FN void settle(std::size_t row, const int* pairs, int count) {
    if (progress_.at_market && any_lane(progress_.stats.equity <= 0.0)) [[unlikely]] {
      stop_filling_at_market();
    }
    for (int index = 0; index < count; ++index)
      ledger_.due_lanes[pairs[index]].due = pending_[pairs[index]].due;
    if (!progress_.at_market) {
      *reinterpret_cast<Real*>(ledger_.equity) = progress_.stats.equity;
      ledger_.settle(ledger_, job_, tile_.first + row, true);
    } else if constexpr (OnePair) {
      take_candle_steps(at_market(row, pairs, count).fills(0));
    } else {
      fill_at_market(row, pairs, count);
    }
    for (int index = 0; index < count; ++index)
      pending_[pairs[index]].due = ledger_.due_lanes[pairs[index]].due;
  }
  LOCKSTEP_OUT_OF_LINE void fill_at_market(std::size_t row, const int* pairs, int count) const {
    at_market(row, pairs, count).fill();
  }

  LOCKSTEP_OUT_OF_LINE void revise(int pair, const Candle& signal, LaneSet keeps_stop) const {
    const PendingOrders<Real>& orders = pending_[pair];
    if (keeps_stop != 0) recall_stops(ledger_, job_, pair, keeps_stop, orders.earlier_stop);
    revise_plans(ledger_, job_, pair, orders.due, orders.decisions, signal, orders.listed);
  }

  /// From here on, the block's fills are booked lane by lane.
  LOCKSTEP_OUT_OF_LINE void stop_filling_at_market() const {
    progress_.at_market = false;
    block_.store->add_slots();
    hand_over(progress_.accounts, ledger_, job_);
    for (int pair = 0; pair < job_.pairs; ++pair) {
      const PendingOrders<Real>& orders = pending_[pair];
      if (orders.due != 0) revise(pair, {.time = orders.signal_time, .volume = orders.volume}, 0);
    }
  }

  const Job& job_;
  const Block& block_;
  const Ledger& ledger_;
  const Tile& tile_;
  CoastFunctions coast_;
  LaneProgress<Real>& progress_;
  PendingOrders<Real>* pending_;
  Coast run_;
  LaneSet open_ = 0;  ///< The lanes that held a position during `run_`.
};

}  // namespace lockstep::inline backtester
