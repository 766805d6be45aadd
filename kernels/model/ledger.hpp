// The accounts and positions of the parameter sets that share a Pack. Fills are rare and have many
// cases, so settle() books them one lane at a time. The loop reads what it needs in whole Packs.
#pragma once

#include "kernels/execution/plan.hpp"
#include "kernels/execution/round_trip.hpp"
#include "kernels/model/job.hpp"

namespace lockstep {

/// One lane's position and pending orders in one pair.
struct PositionSlot {
  RoundTrip trip;
  Plan plan;
  double resting_quantity = 0;  ///< The quantity of a resting limit entry.
  double reserved_cash = 0;     ///< The cash that is set aside for that entry.
};

/// One lane's counts and totals over all its pairs.
struct Account {
  int slots_taken = 0;
  int slots_tying_cash = 0;  ///< How many positions and resting entries keep cash from use.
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
  LaneSet resting = 0;  ///< The lanes with a resting limit entry, which are due on every candle.
  double tick = 0;      ///< How near to a level a price must come to make a lane due.
  int next_due = -1;    ///< While a row is settled, the next pair that has lanes due, or -1.
  /// The lanes whose accounts may be closed out in the next row. Only the first pair's is used.
  LaneSet at_risk = ~LaneSet{0};
};

/// Points to the arrays that hold every lane's trading state. LedgerStore owns them on a CPU.
struct Ledger {
  int lanes = 0;
  /// The stride of the due lanes and the published positions. For a portfolio on a GPU it is the
  /// size of a warp, whose threads' values are interleaved. Otherwise it is 1.
  int spacing = 1;
  Account* accounts = nullptr;    ///< [lane]
  PositionSlot* slots = nullptr;  ///< [pair][lane]
  DueLanes* due_lanes = nullptr;  ///< [pair]
  // These three arrays are aligned, so that the loop can read them as Packs.
  double* cash = nullptr;       ///< [lane], including the proceeds of short sales.
  double* equity = nullptr;     ///< [lane], at the close before the row that is settled.
  double* positions = nullptr;  ///< [pair][field][lane]: the positions, as publish() copies them.

  TradeLog* log = nullptr;  ///< Receives the first lane's trades, if it is not null.
  /// Makes a row's fills. It is called through a pointer, so that it is compiled once for all
  /// strategies and back ends. See execution/settle.hpp.
  void (*settle)(const Ledger&, const Job&, std::size_t row, bool liquidate) = nullptr;

  static constexpr int position_fields = sizeof(PositionState<double>) / sizeof(double);
  /// The field after a PositionState's holds the position's latest stop, multiplied by its side.
  /// The loop always keeps it up to date, whereas it updates a lane's plan only when something can
  /// fill.
  static constexpr int stop_field = position_fields;
  /// The last field holds AccountSettings::holding_periods_by() at the position's last fill, if
  /// holding is charged.
  static constexpr int paid_field = position_fields + 1;
  static constexpr int fields = position_fields + 2;

  LOCKSTEP_FN PositionSlot& slot(int pair, int lane) const { return slots[pair * lanes + lane]; }

  LOCKSTEP_FN DueLanes& due_in(int pair) const { return due_lanes[std::ptrdiff_t{pair} * spacing]; }

  /// Starts every lane with the job's cash and nothing else.
  LOCKSTEP_FN void clear(const Job& job) const {
    for (int lane = 0; lane < lanes; ++lane) {
      accounts[lane] = {};
      cash[lane] = equity[lane] = job.terms.cash;
    }
    for (int pair = 0; pair < job.pairs; ++pair) {
      due_in(pair) = {.tick = job.instruments[pair].tick.size()};
      for (int lane = 0; lane < lanes; ++lane) {
        slot(pair, lane) = {};
        publish(pair, lane, job.terms);
      }
    }
  }

  /// Copies one lane's position into the array that the loop reads as Packs.
  LOCKSTEP_FN void publish(int pair, int lane, const AccountSettings& terms) const {
    const PositionSlot& own = slot(pair, lane);
    const auto* from = reinterpret_cast<const char*>(&own.trip.held);
    const std::ptrdiff_t step = std::ptrdiff_t{lanes} * spacing;
    double* const to = positions + step * pair * fields + lane;
    for (std::ptrdiff_t field = 0; field < position_fields; ++field) {
      __builtin_memcpy(to + field * step, from + field * sizeof(double), sizeof(double));
    }
    const double stop = own.plan.levels.stop;
    to[stop_field * step] = stop > 0 ? own.trip.held.side * stop : undefined;
    if (terms.charges_holding())
      to[paid_field * step] = terms.holding_periods_by(own.trip.last_fill_time);
  }
};

/// Removes the lowest lane from the set, and returns its index.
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
