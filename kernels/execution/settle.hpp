#pragma once

#include "kernels/execution/fill_simulator.hpp"

namespace lockstep {

/// Makes the fills of one row, in the lanes that are due.
class Settlement {
 public:
  LOCKSTEP_FN Settlement(const Ledger& ledger, const Job& job, std::size_t row)
      : ledger_(ledger), job_(job), row_(row) {}

  /// With no wallet to share, a lane can take all its steps at once.
  LOCKSTEP_FN void fill_one_pair() const {
    DueLanes& attention = ledger_.attention_to(0);
    for (LaneSet lanes = attention.due; lanes != 0;) {
      const int lane = take_lane(lanes);
      if (was_ruined(lane)) {
        wind_up(lane);
        continue;
      }
      FillSimulator fills(ledger_, job_, row_, 0, lane);
      fills.release_called_off();
      fills.exit_at_open();
      fills.enter_at_open();
      if (ledger_.book(0, lane).trip.held.side < 0) check_margin(lane);
      fills.trade_inside();
      ledger_.publish(0, lane, job_.terms);
    }
    attention.due = 0;
  }

  /// With `liquidate`, the job has all the candles that there are.
  LOCKSTEP_FN void fill_portfolio(bool liquidate) const {
    // With many pairs, most rows have a few that are due. They are chained with no branch.
    int first = -1;
    LaneSet changing = 0;
    for (int pair = job_.pairs - 1; pair >= 0; --pair) {
      ledger_.attention_to(pair).next_due = first;
      first = ledger_.attention_to(pair).due != 0 ? pair : first;
      changing |= ledger_.attention_to(pair).due;
    }
    for (int lane = 0; lane < ledger_.lanes; ++lane) {
      if (was_ruined(lane)) wind_up(lane);
    }
    for (int pair = first; liquidate && pair >= 0; pair = ledger_.attention_to(pair).next_due) {
      if (has_just_ended(pair)) close_pair(pair);
    }
    visit_chain(first, exits);
    if (job_.outlooks == nullptr) {
      visit_chain(first, entries);
    } else {
      for (int turn = 0; turn < job_.pairs; ++turn) {
        visit(job_.outlook(row_, turn).pair_at_this_turn, entries);
      }
    }
    const LaneSet all = ~LaneSet{0} >> (64 - ledger_.lanes);
    for (LaneSet lanes = (changing | ledger_.attention_to(0).at_risk) & all; lanes != 0;) {
      const int lane = take_lane(lanes);
      if (ledger_.accounts[lane].books_tying_cash > 0 || job_.terms.charges_holding())
        check_margin(lane);
    }
    ledger_.attention_to(0).at_risk = 0;
    visit_chain(first, inside);
  }

  /// The pair has no later candle.
  LOCKSTEP_FN void close_pair(int pair) const {
    for (int lane = 0; lane < ledger_.lanes; ++lane) {
      FillSimulator fills(ledger_, job_, row_, pair, lane);
      fills.call_off_entry();
      fills.close_at_last_price(ExitReason::end_of_data);
      ledger_.publish(pair, lane, job_.terms);
    }
    ledger_.attention_to(pair).due = 0;
  }

 private:
  static constexpr unsigned exits = 1;
  static constexpr unsigned entries = 2;
  static constexpr unsigned inside = 4;

  LOCKSTEP_FN bool has_just_ended(int pair) const {
    return !job_.has_candle(row_, pair) && row_ > 0 && job_.has_candle(row_ - 1, pair) &&
           job_.ends_early(pair, row_ - 1);
  }

  LOCKSTEP_FN bool was_ruined(int lane) const { return ledger_.equity[lane] <= 0; }

  /// Closes what a ruined account holds. No later price gives it back a stake.
  LOCKSTEP_OUT_OF_LINE void wind_up(int lane) const {
    for (int pair = 0; pair < job_.pairs; ++pair) {
      FillSimulator fills(ledger_, job_, row_, pair, lane);
      fills.call_off_entry();
      if (job_.has_candle(row_, pair)) fills.close_out(0);
      fills.close_at_last_price(ExitReason::closeout);
      ledger_.publish(pair, lane, job_.terms);
    }
    ledger_.cash[lane] = lesser(ledger_.cash[lane], 0);
  }

  /// All positions are taken to move against the account at once, as the worse outcome. A cash
  /// account keeps no margin, so one that is closed out is ruined.
  LOCKSTEP_OUT_OF_LINE void check_margin(int lane) const {
    if (ledger_.accounts[lane].slots_taken == 0) return;
    double at_open = ledger_.cash[lane];
    double at_worst = at_open;
    for (int pair = 0; pair < job_.pairs; ++pair) {
      const FillSimulator fills(ledger_, job_, row_, pair, lane);
      at_open += fills.surplus_along(0);
      at_worst += fills.surplus_along(1);
    }
    if (at_open > 0 && at_worst > 0) return;
    const double along = at_open > 0 ? at_open / (at_open - at_worst) : 0;
    for (int pair = 0; pair < job_.pairs; ++pair) {
      // A pair that has no candle cannot be traded.
      if (!job_.has_candle(row_, pair)) continue;
      FillSimulator(ledger_, job_, row_, pair, lane).close_out(along);
      ledger_.publish(pair, lane, job_.terms);
    }
    if (!job_.terms.on_margin()) wind_up(lane);
  }

  LOCKSTEP_FN void visit_chain(int first, unsigned steps) const {
    for (int pair = first; pair >= 0; pair = ledger_.attention_to(pair).next_due)
      visit(pair, steps);
  }

  LOCKSTEP_FN void visit(int pair, unsigned steps) const {
    DueLanes& attention = ledger_.attention_to(pair);
    if (attention.due == 0) return;
    const bool present = job_.has_candle(row_, pair);
    for (LaneSet lanes = present ? attention.due : attention.resting; lanes != 0;) {
      const int lane = take_lane(lanes);
      FillSimulator fills(ledger_, job_, row_, pair, lane);
      if ((steps & exits) != 0) fills.release_called_off();
      if (!present) continue;
      if ((steps & exits) != 0) fills.exit_at_open();
      if ((steps & entries) != 0) fills.enter_at_open();
      if ((steps & inside) != 0) {
        fills.trade_inside();
        ledger_.publish(pair, lane, job_.terms);
      }
    }
    if (present && (steps & inside) != 0) attention.due = 0;
  }

  const Ledger& ledger_;
  const Job& job_;
  std::size_t row_;
};

/// With `liquidate`, what is open in a pair is closed after its last candle in the job.
template <bool OnePair>
LOCKSTEP_OUT_OF_LINE void settle(const Ledger& ledger, const Job& job, std::size_t row,
                                 bool liquidate) {
  const Settlement settlement(ledger, job, row);
  if constexpr (OnePair) {
    settlement.fill_one_pair();
  } else {
    settlement.fill_portfolio(liquidate);
  }
  if (!liquidate || row + 1 < job.rows) return;
  for (int pair = 0; pair < job.pairs; ++pair) settlement.close_pair(pair);
}

}  // namespace lockstep
