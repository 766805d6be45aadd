// The candle loop of a backtest. Every back end, and the backtest that shadows the daemon, is this
// code with a different `Real`.
//
// For each row of candles it makes the fills that are due (execution/settle.hpp), values the
// account, and calls the strategy. A branch on any_lane() only skips work that would change no
// lane, so results cannot depend on which parameter sets share a Pack.
#pragma once

#include <cstdint>

#include "kernels/execution/fill_rules.hpp"
#include "kernels/loop/equity_stats.hpp"
#include "kernels/loop/series.hpp"
#include "kernels/model/ledger.hpp"

namespace lockstep {

enum class LoopKind : unsigned char {
  one_pair,  ///< The loops over pairs vanish, and the strategy's state can live in registers.
  portfolio,
  recording,  ///< A portfolio that also writes its equity and traces to a Recording.
};

/// The loop's `Machine` on a CPU: how it calls each pair's strategy and settles the ledger.
/// cuda/thread.hpp has the GPU's.
template <class S>
struct OnCpu {
  using Strategy = S;
  /// Whether the loop for one pair may use coast().
  static constexpr bool coasts = true;
  static constexpr int spacing = 1;  ///< See Ledger::spacing.

  S* strategies;

  template <class Real>
  LOCKSTEP_FN void on_candle(int pair, const Context& candle, const Position<Real>& position,
                             LongShortOrders<Real>& orders) const {
    call_strategy(strategies[pair], candle, position, orders);
  }
  LOCKSTEP_FN static void settle(const Ledger& ledger, const Job& job, std::size_t row,
                                 bool liquidate) {
    ledger.settle(ledger, job, row, liquidate);
  }
  LOCKSTEP_FN static void wait_for_neighbours() {}
};

/// Takes one block of parameter sets through a job's candles.
template <class Machine, class Real, LoopKind Kind>
class Loop {
 public:
  /// Only the first `sets` lanes trade.
  LOCKSTEP_FN Loop(const Job& job, const Machine& machine, const Ledger& ledger, int sets,
                   const Recording& recording = {})
      : job_(job),
        settled_(job),
        machine_(machine),
        ledger_(ledger),
        cash_(reinterpret_cast<const Real*>(ledger.cash)),
        positions_(reinterpret_cast<Real*>(ledger.positions)),
        due_lanes_(ledger.due_lanes),
        in_use_(~LaneSet{0} >> (64 - sets)),
        costs_(exit_costs(job.terms)),
        recording_(recording) {}

  /// Feeds the warm-up rows to the strategies, and discards their orders.
  LOCKSTEP_FN void warm_up() {
    for (std::size_t row = job_.first_row; row < job_.warmup_rows; ++row) {
      for (int pair = 0; pair < pairs(); ++pair) {
        if (!present(candle(row, pair))) continue;
        const Position<Real> flat{held_in(pair), close_time(row)};
        LongShortOrders<Real> discarded(flat, costs_, nullptr);
        machine_.on_candle(pair, context(row, pair), flat, discarded);
      }
    }
  }

  /// Trades the rows after the warm-up. With `liquidate`, a position that is still open after its
  /// pair's last candle is closed.
  LOCKSTEP_FN void trade(EquityStats<Real>& stats, bool liquidate) {
    bool fills_due = true;
    for (std::size_t row = job_.warmup_rows; row != job_.rows;) {
      const Millis day_end = end_of_day(candle(row, 0).time);
      do {
        if (fills_due || row + 1 == job_.rows) settle_row(row, stats.equity, liquidate);
        if constexpr (one_pair && Machine::coasts) {
          fills_due = coast(row, day_end, stats);
        } else {
          fills_due = step(row++, stats);
        }
      } while (row != job_.rows && candle(row, 0).time < day_end);
      stats.end_day();
    }
    stats.measure_fall();
  }

 private:
  using S = typename Machine::Strategy;
  static constexpr bool one_pair = Kind == LoopKind::one_pair;
  /// A resumed run may hold a short that another strategy opened.
  static constexpr bool shorts = goes_short<S, Real> || Kind == LoopKind::recording;
  /// A margin of safety, as a share of a position's value, since settle() rounds differently.
  static constexpr double closeout_allowance = 1e-6;

  LOCKSTEP_FN bool on_margin() const { return !one_pair && job_.terms.on_margin(); }
  LOCKSTEP_FN bool charges_holding() const { return !one_pair && job_.terms.charges_holding(); }
  LOCKSTEP_FN BidAsk quotes(std::size_t cell) const {
    return one_pair ? BidAsk(job_.candles[cell], job_.terms.spread) : job_.quotes(cell);
  }
  LOCKSTEP_FN int pairs() const { return one_pair ? 1 : job_.pairs; }
  LOCKSTEP_FN static bool present(const Candle& candle) { return one_pair || exists(candle); }
  LOCKSTEP_FN std::size_t cell(std::size_t row, int pair) const { return row * pairs() + pair; }
  LOCKSTEP_FN const Candle& candle(std::size_t row, int pair) const {
    return job_.candles[cell(row, pair)];
  }

  LOCKSTEP_FN Context context(std::size_t row, int pair) const {
    return {candle(row, pair), job_.timeframe, job_.others + row * other_pairs_count<S>,
            job_.columns + cell(row, pair) * columns_count<S>, next_open(row)};
  }

  /// Reads the position field by field, so that the compiler drops the fields that nothing uses.
  LOCKSTEP_FN PositionState<Real> held_in(int pair) const {
    static_assert(Ledger::position_fields == 11);
    return {field(pair, 0), shorts ? field(pair, 1) : Real(1.0),
            field(pair, 2), field(pair, 3),
            field(pair, 4), field(pair, 5),
            field(pair, 6), field(pair, 7),
            field(pair, 8), field(pair, 9),
            field(pair, 10)};
  }
  LOCKSTEP_FN Real field(int pair, int index) const { return copy_of(place_of(pair, index)); }
  LOCKSTEP_FN Real& place_of(int pair, int index) const {
    return positions_[(pair * Ledger::fields + index) * Machine::spacing];
  }
  LOCKSTEP_FN DueLanes& due_lanes_of(int pair) const { return due_lanes_[pair * Machine::spacing]; }
  LOCKSTEP_FN double close_time(std::size_t row) const {
    return static_cast<double>(close_of(candle(row, 0).time, job_.timeframe, next_open(row)));
  }
  LOCKSTEP_FN Millis next_open(std::size_t row) const {
    return row + 1 < job_.rows ? candle(row + 1, 0).time : INT64_MAX;
  }

  /// Values the account at the row's close and calls the strategies. Returns whether fills are due.
  LOCKSTEP_FN bool step(std::size_t row, EquityStats<Real>& stats) {
    Machine::wait_for_neighbours();
    stats.record(equity(row));
    if constexpr (Kind == LoopKind::recording) {
      if (recording_.equity != nullptr) recording_.equity[row - job_.warmup_rows] = stats.equity;
    }
    const bool last = row + 1 == job_.rows;
    bool due = false;
    for (int pair = 0; pair < pairs(); ++pair) {
      due |= decide(row, pair, {held_in(pair), close_time(row)}, due_lanes_of(pair), last,
                    place_of(pair, Ledger::stop_field));
    }
    // Longs that are paid for in cash cannot ruin an account. For one pair, see may_ruin().
    if (one_pair || last || !(shorts || on_margin() || charges_holding())) return due;
    due_lanes_of(0).at_risk = may_close_out(row + 1, stats.equity);
    return due || due_lanes_of(0).at_risk != 0;
  }

  /// The lanes whose accounts may be closed out in `row`. It errs toward naming too many.
  LOCKSTEP_FN LaneSet may_close_out(std::size_t row, const Real& equity_before) const {
    const double level = job_.terms.closeout_level() + closeout_allowance;
    Real surplus = copy_of(*cash_) - unpaid_holding(row, candle(row, 0).time);
    Mask<Real> holds = false;
    for (int pair = 0; pair < pairs(); ++pair) {
      const Candle& next = candle(row, pair);
      const double low = exists(next) ? quotes(cell(row, pair)).worst(-1) : next.close;
      const double high = exists(next) ? quotes(cell(row, pair)).worst(1) : next.close;
      const Real quantity = held_in(pair).quantity;
      const Real kept = quantity * (level * high * job_.rate(cell(row, pair)));
      surplus += lesser(worth_at(row, pair, low), worth_at(row, pair, high)) -
                 select(quantity > 0.0, kept, Real(0.0));
      holds = holds || quantity > 0.0;
    }
    return lanes_of(holds && (surplus <= 0.0 || equity_before <= 0.0));
  }

  /// The fast form of step() for one pair. It advances `row` until fills are due, a day begins or
  /// the last row comes. The position cannot change meanwhile, so the compiler lifts all that
  /// depends on it out of the loop.
  LOCKSTEP_FN bool coast(std::size_t& row, Millis day_end, EquityStats<Real>& stats) {
    const std::size_t first = row;
    const bool last = row + 1 == job_.rows;
    const DueLanes due_lanes = due_lanes_of(0);
    Position<Real> position{held_in(0)};
    Real stop = field(0, Ledger::stop_field);
    double lowest = candle(row, 0).close;
    double highest = lowest;
    bool due = false;
    do {
      lowest = lesser(lowest, candle(row, 0).close);
      highest = greater(highest, candle(row, 0).close);
      position.now = close_time(row);
      due = decide(row++, 0, position, due_lanes, last, stop);
    } while (!due && row + 1 < job_.rows && candle(row, 0).time < day_end);
    place_of(0, Ledger::stop_field) = stop;

    // With a fixed position, equity moves one way with the close, even after rounding. So unless it
    // makes a new peak, only its lowest point matters for the drawdown.
    const Real at_lowest = *cash_ + value_at(0, lowest);
    const Real at_highest = *cash_ + value_at(0, highest);
    if (any_lane(greater(at_lowest, at_highest) > stats.peak)) {
      for (std::size_t each = first; each != row; ++each) stats.record(equity(each));
    } else {
      stats.record_below_peak(lesser(at_lowest, at_highest), equity(row - 1));
    }
    return due;
  }

  LOCKSTEP_FN void settle_row(std::size_t row, const Real& equity_before, bool liquidate) const {
    *reinterpret_cast<Real*>(ledger_.equity) = equity_before;
    Machine::settle(ledger_, settled_, row, liquidate);
  }

  LOCKSTEP_FN Real value_at(int pair, double price) const {
    const PositionState<Real> held = held_in(pair);
    return (shorts ? held.side * held.quantity : held.quantity) * price;
  }
  LOCKSTEP_FN Real gain_at(std::size_t row, int pair, double price) const {
    const PositionState<Real> held = held_in(pair);
    const Real gain = held.side * held.quantity * (Real(price) - held.entry_price);
    return select(held.quantity > 0.0, gain * job_.rate(cell(row, pair)), Real(0.0));
  }
  /// What the position adds to the cash in the account's equity.
  LOCKSTEP_FN Real worth_at(std::size_t row, int pair, double price) const {
    return on_margin() ? gain_at(row, pair, price) : value_at(pair, price);
  }
  /// The holding costs that have accrued by `time`, which the positions' next fills will pay.
  LOCKSTEP_FN Real unpaid_holding(std::size_t row, Millis time) const {
    Real total = 0.0;
    if (!charges_holding()) return total;
    const Real periods = job_.terms.holding_periods_by(time);
    for (int pair = 0; pair < pairs(); ++pair) {
      const PositionState<Real> held = held_in(pair);
      const Real value = held.quantity * held.entry_price * job_.rate(cell(row, pair));
      const Real cost =
          job_.terms.holding_cost(held.side, value, periods - field(pair, Ledger::paid_field));
      total += select(held.quantity > 0.0, cost, Real(0.0));
    }
    return total;
  }
  LOCKSTEP_FN Real equity(std::size_t row) const {
    Real total = copy_of(*cash_);
    for (int pair = 0; pair < pairs(); ++pair)
      total += worth_at(row, pair, candle(row, pair).close);
    if (!charges_holding()) return total;
    return total -
           unpaid_holding(row, close_of(candle(row, 0).time, job_.timeframe, next_open(row)));
  }

  /// Calls the pair's strategy, and returns whether the next row needs settling. Nearly always none
  /// of its orders can fill on the next candle. They are then dropped, and only the stop is kept,
  /// in `signed_stop`.
  LOCKSTEP_FN bool decide(std::size_t row, int pair, const Position<Real>& position,
                          const DueLanes& due_lanes, bool last, Real& signed_stop) {
#ifndef __CUDA_ARCH__
    // Without this, a series that is larger than the cache stalls the loop at every page.
    constexpr std::uintptr_t bytes_ahead = 3072;
    // NOLINTNEXTLINE(performance-no-int-to-ptr): it may lie past the end, where no pointer may
    __builtin_prefetch(reinterpret_cast<const void*>(
        reinterpret_cast<std::uintptr_t>(&candle(row, pair)) + bytes_ahead));
#endif
    const std::size_t next_cell = cell(last ? row : row + 1, pair);
    const Candle& next = job_.candles[next_cell];
    if (!present(candle(row, pair))) return due_lanes.due != 0 && present(next);

    LongShortOrders<Real> orders(position, costs_, traces_at(row, pair));
    machine_.on_candle(pair, context(row, pair), position, orders);

    const OrderIntents<Real>& intents = orders.intents();
    const Real earlier_stop = copy_of(signed_stop);
    signed_stop = intents.signed_stop.value;
    const Mask<Real> keeps_stop =
        position.is_open() && (intents.has_unusable_stop || inherits_stop(pair));
    const double high = quotes(next_cell).worst(1) + due_lanes.tick;
    const double low = quotes(next_cell).worst(-1) - due_lanes.tick;
    const Mask<Real> due = keeps_stop || may_fill(intents, position, low, high) ||
                           may_ruin(position, greater(high, candle(row, pair).close));
    const bool next_is_unknown = last || !present(next);
    if (!any_lane(due) && due_lanes.resting == 0 && !next_is_unknown) [[likely]] {
      return false;
    }
    const LaneSet open = next_is_unknown ? lanes_of(position.is_open()) : 0;
    due_lanes_of(pair).due = (lanes_of(due) | due_lanes.resting | open) & in_use_;
    if (any_lane(keeps_stop)) [[unlikely]] {
      recall_stops(lanes_of(keeps_stop) & in_use_, earlier_stop, pair);
    }
    revise_plans(intents, row, pair);
    return true;
  }

  /// The one-pair form of may_close_out(): whether a short would ruin the account at `price`.
  LOCKSTEP_FN Mask<Real> may_ruin(const Position<Real>& position, double price) const {
    if (!one_pair || !shorts) return false;
    return position.is_short() && position.quantity * ((1 + closeout_allowance) * price) >= *cash_;
  }

  /// Whether the position keeps a stop from earlier settings. Only a resumed run can have one.
  LOCKSTEP_FN bool inherits_stop(int pair) const {
    return Kind == LoopKind::recording && ledger_.slot(pair, 0).plan.inherits_stop;
  }

  /// Writes the previous close's stops into these lanes' plans. The loop leaves a plan out of date
  /// while nothing can fill.
  LOCKSTEP_FN void recall_stops(LaneSet lanes, const Real& signed_stops, int pair) const {
    while (lanes != 0) {
      const int index = take_lane(lanes);
      PositionSlot& slot = ledger_.slot(pair, index);
      const Decision earlier{.signed_stop = lane(signed_stops, index)};
      slot.plan.levels.stop = earlier.levels(slot.trip.held.side, job_.instruments[pair].tick).stop;
    }
  }

  /// The lanes in which an order may fill between `low` and `high`. It errs toward naming too many:
  /// the caller widens the range by a tick, in place of rounding the levels.
  LOCKSTEP_FN static Mask<Real> may_fill(const OrderIntents<Real>& intents,
                                         const Position<Real>& position, double low, double high) {
    const Mask<Real> is_short = shorts ? position.is_short() : Mask<Real>(false);
    const Mask<Real> open = position.is_open();
    const Mask<Real> enters =
        (intents.going_long && (!open || is_short)) || (intents.going_short && !is_short);
    Mask<Real> due = (open && (intents.exiting || intents.reducing || intents.adding)) ||
                     (enters && !intents.blocked);
    if (intents.signed_stop.given) {
      const Real worst = shorts ? select(is_short, -high, low) : Real(low);
      due = due || (open && worst <= intents.signed_stop.value);
    }
    if (intents.signed_target.given) {
      const Real best = shorts ? select(is_short, -low, high) : Real(high);
      due = due || (open && best > intents.signed_target.value);
    }
    return due;
  }

  LOCKSTEP_FN void revise_plans(const OrderIntents<Real>& intents, std::size_t row,
                                int pair) const {
    const LaneReader<Real> decision_in(intents);
    const bool listed = job_.eligibility_of(row, pair).listed;
    for (LaneSet lanes = due_lanes_of(pair).due; lanes != 0;) {
      const int index = take_lane(lanes);
      PositionSlot& slot = ledger_.slot(pair, index);
      const Unmet unmet = slot.plan.revise(decision_in(index), slot.trip.held, candle(row, pair),
                                           listed, job_.instruments[pair]);
      if (ledger_.log == nullptr || index != 0) continue;
      Departures& departures = ledger_.log->departures;
      departures.both_sides += unmet.both_sides ? 1 : 0;
      departures.part_too_small += unmet.part_too_small ? 1 : 0;
      departures.stop_kept += unmet.stop_kept ? 1 : 0;
    }
  }

  LOCKSTEP_FN double* traces_at(std::size_t row, int pair) const {
    if (Kind != LoopKind::recording || recording_.traces == nullptr) return nullptr;
    return recording_.traces + cell(row - job_.warmup_rows, pair) * traces_count<S>;
  }

  Job job_;  ///< A copy that no call can change, so that it may stay in registers.
  const Job& settled_;
  Machine machine_;
  const Ledger& ledger_;
  const Real* cash_;
  Real* positions_;
  DueLanes* due_lanes_;
  LaneSet in_use_;
  ExitCosts costs_;
  Recording recording_;
};

}  // namespace lockstep
