// The books of the parameter sets that share a pack. Fills are rare and full of cases, so they are
// booked one lane at a time, by settle(). The loop reads what it needs of them in whole packs.
#pragma once

#include "kernels/execution/plan.hpp"
#include "kernels/execution/round_trip.hpp"
#include "kernels/model/job.hpp"

namespace lockstep {

struct PositionSlot {
  RoundTrip trip;
  Plan plan;
  double resting_quantity = 0;  ///< Of a placed limit entry.
  double reserved_cash = 0;     ///< For it.
};

struct Account {
  int slots_taken = 0;
  int books_tying_cash = 0;
  double trades = 0;
  double wins = 0;
  double skipped_entries = 0;
  double gross_profit = 0;
  double gross_loss = 0;
  double fees = 0;
};

/// The lanes in which something may fill on a pair's next candle.
struct DueLanes {
  LaneSet due = 0;
  LaneSet resting = 0;  ///< A limit entry rests, so they are due on every candle.
  double tick = 0;      ///< How near to a level a price must come to make a lane due.
  int next_due = -1;    ///< A later pair, while a row is settled.
  /// In the first pair's alone: the lanes whose accounts may be closed out in the next row.
  LaneSet at_risk = ~LaneSet{0};
};

struct Ledger {
  int lanes = 0;
  /// On a GPU, the attention and holdings of so many threads lie in turns.
  int spacing = 1;
  Account* accounts = nullptr;    ///< [lane]
  PositionSlot* books = nullptr;  ///< [pair][lane]
  DueLanes* attention = nullptr;  ///< [pair]
  // These are aligned, to be read as packs.
  double* cash = nullptr;      ///< [lane]. It holds the proceeds of shorts.
  double* equity = nullptr;    ///< [lane], at the close before the row that is settled.
  double* holdings = nullptr;  ///< [pair][field][lane]

  TradeLog* log = nullptr;  ///< Takes the first lane's trades.
  /// Compiled once, into the program, however many strategies and back ends there are. See
  /// settle.hpp.
  void (*settle)(const Ledger&, const Job&, std::size_t row, bool liquidate) = nullptr;

  static constexpr int holdings_fields = sizeof(PositionState<double>) / sizeof(double);
  /// After those of a PositionState comes the position's latest stop, times its side. The loop
  /// keeps it up to date, which it does not do for the plan of a lane in which nothing can fill.
  static constexpr int stop_field = holdings_fields;
  /// Then AccountSettings::holding_periods_by() its last fill, where holding is charged.
  static constexpr int paid_field = holdings_fields + 1;
  static constexpr int fields = holdings_fields + 2;

  LOCKSTEP_FN PositionSlot& book(int pair, int lane) const { return books[pair * lanes + lane]; }

  LOCKSTEP_FN DueLanes& attention_to(int pair) const {
    return attention[std::ptrdiff_t{pair} * spacing];
  }

  /// Starts every lane with the job's cash and nothing else.
  LOCKSTEP_FN void clear(const Job& job) const {
    for (int lane = 0; lane < lanes; ++lane) {
      accounts[lane] = {};
      cash[lane] = equity[lane] = job.terms.cash;
    }
    for (int pair = 0; pair < job.pairs; ++pair) {
      attention_to(pair) = {.tick = job.instruments[pair].tick.size()};
      for (int lane = 0; lane < lanes; ++lane) {
        book(pair, lane) = {};
        publish(pair, lane, job.terms);
      }
    }
  }

  /// Shows the loop a book's position.
  LOCKSTEP_FN void publish(int pair, int lane, const AccountSettings& terms) const {
    const PositionSlot& own = book(pair, lane);
    const auto* from = reinterpret_cast<const char*>(&own.trip.held);
    const std::ptrdiff_t step = std::ptrdiff_t{lanes} * spacing;
    double* const to = holdings + step * pair * fields + lane;
    for (std::ptrdiff_t field = 0; field < holdings_fields; ++field) {
      __builtin_memcpy(to + field * step, from + field * sizeof(double), sizeof(double));
    }
    const double stop = own.plan.levels.stop;
    to[stop_field * step] = stop > 0 ? own.trip.held.side * stop : undefined;
    if (terms.charges_holding())
      to[paid_field * step] = terms.holding_periods_by(own.trip.last_fill_time);
  }
};

/// Takes the lowest lane out of the set.
LOCKSTEP_FN int take_lane(LaneSet& lanes) {
#ifdef __CUDA_ARCH__
  const int lowest = 0;
#else
  const int lowest = __builtin_ctzll(lanes);
#endif
  lanes &= lanes - 1;
  return lowest;
}

}  // namespace lockstep
