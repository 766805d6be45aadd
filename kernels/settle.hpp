#pragma once

#include "kernels/clerk.hpp"

namespace lockstep {

/// Makes the fills of one row, in the lanes that are due.
class Settlement {
 public:
  LOCKSTEP_FN Settlement(const Ledger& ledger, const Job& job, std::size_t row)
      : ledger_(ledger), job_(job), row_(row) {}

  /// With no wallet to share, a lane can take all its steps at once.
  LOCKSTEP_FN void fill_one_pair() const { visit(0, exits | entries | inside); }

  LOCKSTEP_FN void fill_portfolio() const {
    // With many pairs, most rows have a few that are due. They are chained with no branch.
    int first = -1;
    for (int pair = job_.pairs - 1; pair >= 0; --pair) {
      ledger_.attention_to(pair).next_due = first;
      first = ledger_.attention_to(pair).due != 0 ? pair : first;
    }
    visit_chain(first, exits);
    if (job_.outlooks == nullptr) {
      visit_chain(first, entries);
    } else {
      for (int turn = 0; turn < job_.pairs; ++turn) {
        visit(job_.outlook(row_, turn).pair_at_this_turn, entries);
      }
    }
    for (int lane = 0; job_.terms.on_margin() && lane < ledger_.lanes; ++lane) check_margin(lane);
    visit_chain(first, inside);
  }

  LOCKSTEP_FN void close_all() const {
    for (int pair = 0; pair < job_.pairs; ++pair) {
      for (int lane = 0; lane < ledger_.lanes; ++lane) {
        Clerk(ledger_, job_, row_, pair, lane).close_at_end();
        ledger_.publish(pair, lane);
      }
    }
  }

 private:
  static constexpr unsigned exits = 1;
  static constexpr unsigned entries = 2;
  static constexpr unsigned inside = 4;

  /// All positions are taken to move against the account at once, as the worse outcome.
  LOCKSTEP_FN void check_margin(int lane) const {
    if (ledger_.accounts[lane].slots_taken == 0) return;
    double at_open = ledger_.cash[lane];
    double at_worst = at_open;
    for (int pair = 0; pair < job_.pairs; ++pair) {
      const Clerk clerk(ledger_, job_, row_, pair, lane);
      at_open += clerk.surplus_along(0);
      at_worst += clerk.surplus_along(1);
    }
    if (at_open > 0 && at_worst > 0) return;
    const double along = at_open > 0 ? at_open / (at_open - at_worst) : 0;
    for (int pair = 0; pair < job_.pairs; ++pair) {
      // A pair that has no candle cannot be traded.
      if (!exists(job_.candles[row_ * job_.pairs + pair])) continue;
      Clerk(ledger_, job_, row_, pair, lane).close_out(along);
      ledger_.publish(pair, lane);
    }
  }

  LOCKSTEP_FN void visit_chain(int first, unsigned steps) const {
    for (int pair = first; pair >= 0; pair = ledger_.attention_to(pair).next_due)
      visit(pair, steps);
  }

  LOCKSTEP_FN void visit(int pair, unsigned steps) const {
    Attention& attention = ledger_.attention_to(pair);
    if (attention.due == 0) return;
    const bool present = exists(job_.candles[row_ * job_.pairs + pair]);
    for (LaneSet lanes = present ? attention.due : attention.resting; lanes != 0;) {
      const int lane = take_lane(lanes);
      Clerk clerk(ledger_, job_, row_, pair, lane);
      if ((steps & exits) != 0) clerk.release_called_off();
      if (!present) continue;
      if ((steps & exits) != 0) clerk.exit_at_open();
      if ((steps & entries) != 0) clerk.enter_at_open();
      if ((steps & inside) != 0) {
        clerk.trade_inside();
        ledger_.publish(pair, lane);
      }
    }
    if (present && (steps & inside) != 0) attention.due = 0;
  }

  const Ledger& ledger_;
  const Job& job_;
  std::size_t row_;
};

/// `liquidate` closes what is open after the row.
template <bool OnePair>
LOCKSTEP_OUT_OF_LINE void settle(const Ledger& ledger, const Job& job, std::size_t row,
                                 bool liquidate) {
  const Settlement settlement(ledger, job, row);
  if constexpr (OnePair) {
    settlement.fill_one_pair();
  } else {
    settlement.fill_portfolio();
  }
  if (liquidate) settlement.close_all();
}

}  // namespace lockstep
