// The commonest fills, for all lanes at once: a cash account buys at market while it is flat, and
// sells all at market, at a stop or at a target. Prices and sizes come from FillRules, and the
// results have the bits of FillSimulator's, which takes over at the first order of another kind.
#pragma once

#include "kernels/execution/candle_steps.hpp"
#include "kernels/model/ledger.hpp"

namespace lockstep::inline backtester {

/// Whether a job's settings allow MarketFills, for a strategy that never goes short.
LOCKSTEP_FN bool allows_market_fills(const Job& job) {
  return !job.terms.on_margin() && !job.terms.charges_holding() && job.details == nullptr &&
         job.rates == nullptr;
}

/// A pair's orders, from the close at which they were given to its next candle.
template <class Real>
struct PendingOrders {
  Mask<Real> entering;  ///< Flat, and going long.
  Mask<Real> leaving;   ///< Open, and asked to exit.
  LaneSet due;          ///< The lanes in which they may fill. It is 0 once they are settled.
  LaneSet entering_lanes;
  LaneSet leaving_lanes;
  Millis signal_time;
  double volume;  ///< Of the signal's candle.
  bool listed;
  bool has_levels;  ///< Whether `levels` is set, as it is while a candle may reach one.
  LevelsOf<Real> levels;
  Real earlier_stop;  ///< Set only for Coast::keeps_stop.
  Decisions<Real> decisions;

  LOCKSTEP_FN void take(const OrderIntents<Real>& intents, const Mask<Real>& open) {
    decisions.take(intents);
    entering = intents.going_long && !intents.blocked && !open;
    leaving = intents.exiting && open;
    entering_lanes = lanes_of(entering);
    leaving_lanes = lanes_of(leaving);
  }

  LOCKSTEP_FN void take_while_flat(const OrderIntents<Real>& intents) {
    decisions.take_entries(intents);
    entering = intents.going_long && !intents.blocked;
    entering_lanes = lanes_of(entering);
    leaving_lanes = 0;
  }

  /// Whether MarketFills can carry them out. `open` are the lanes with a position.
  LOCKSTEP_FN bool are_at_market(LaneSet open) const {
    if (((decisions.adding | decisions.reducing) & open) != 0) return false;
    return !has(Term::limit) || !any_lane(entering && decisions[Term::limit] != 0.0);
  }

  // FillRules reads the entry through these. See TermsOfEntry.
  LOCKSTEP_FN static double side() { return 1; }
  LOCKSTEP_FN static bool adds() { return false; }
  LOCKSTEP_FN static bool is_limit() { return false; }
  LOCKSTEP_FN double signal_volume() const { return volume; }
  LOCKSTEP_FN bool has(Term term) const { return decisions.has(term); }
  LOCKSTEP_FN Real operator[](Term term) const { return decisions[term]; }
};

/// What MarketFills keeps in place of the ledger's accounts and slots.
template <class Real>
struct MarketAccounts {
  Real slots_taken = 0.0;
  Totals<Real> totals;
};

/// Takes one pair through the steps of one candle. `Spacing` is the ledger's.
template <class Real, int Spacing = 1>
class MarketFills {
 public:
  /// `equity` is that of the close before.
  LOCKSTEP_FN MarketFills(const Ledger& ledger, const Job& job, std::size_t row, int pair,
                          PendingOrders<Real>& orders, MarketAccounts<Real>& accounts,
                          const Real& equity)
      : job_(job),
        cell_(row * job.pairs + pair),
        rules_(job.terms, job.instruments[pair]),
        tick_(job.instruments[pair].tick),
        due_(ledger.due_lanes[std::ptrdiff_t{pair} * Spacing].due),
        position_(ledger.positions, pair),
        cash_(*reinterpret_cast<Real*>(ledger.cash)),
        equity_(equity),
        orders_(orders),
        accounts_(accounts) {}

  LOCKSTEP_FN void exits_at_open() const {
    const BidAsk quotes = job_.quotes(cell_);
    if (orders_.leaving_lanes != 0)
      leave(orders_.leaving, rules_.at_open(-1, quotes), false, time());
    // A lane that is due for no order of its own is near a level.
    orders_.has_levels = (due_ & ~(orders_.leaving_lanes | orders_.entering_lanes)) != 0;
    if (!orders_.has_levels) return;
    const LevelsOf<Real> levels =
        LevelsOf<Real>::rounded(level(Term::signed_stop), level(Term::signed_target), 1, tick_);
    orders_.levels = levels;
    leave_at(rules_.exits_at_open(quotes, levels, 1));
  }

  LOCKSTEP_FN void entries_at_open() const {
    if (orders_.entering_lanes == 0 || !orders_.listed) return;
    const Real free_slots =
        static_cast<double>(job_.terms.slots(job_.pairs)) - accounts_.slots_taken;
    // When pairs dip together, many entries find every slot taken. They need no price.
    if (!any_lane(orders_.entering && free_slots > 0.0)) {
      accounts_.totals.skipped_entries += one_where(orders_.entering);
      return;
    }
    const double price = rules_.at_open(1, job_.quotes(cell_));
    const BuyingPowerOf<Real> power{
        cash_, free_slots, equity_,
        job_.eligibility != nullptr ? job_.eligibility[cell_].weight : 1};
    const Real quantity = rules_.quantity_for(orders_, price, 0, power);
    const Mask<Real> enters = orders_.entering && quantity != 0.0;
    accounts_.totals.skipped_entries += one_where(orders_.entering && !enters);
    if (any_lane(enters)) enter(enters, quantity, price);
  }

  /// Longs that are paid for in cash are never closed out.
  LOCKSTEP_FN static void margin_closeout() {}

  LOCKSTEP_FN void fills_inside() const {
    if (orders_.has_levels) leave_at(rules_.exits_inside(job_.quotes(cell_), orders_.levels, 1));
    due_ = 0;
  }

  /// Closes the positions at the pair's latest close, and drops the entries.
  LOCKSTEP_FN void close_at_last_price() const {
    const std::size_t cell = job_.latest_cell(cell_);
    leave(is_open(), rules_.at_market(-1, job_.last_quote(cell, -1)), false,
          job_.candles[cell].time);
    due_ = 0;
  }

 private:
  LOCKSTEP_FN static Real one_where(const Mask<Real>& where) {
    return select(where, Real(1.0), Real(0.0));
  }
  LOCKSTEP_FN Millis time() const { return job_.candles[cell_].time; }
  LOCKSTEP_FN Mask<Real> is_open() const { return position_.read(Field::quantity) > 0.0; }
  LOCKSTEP_FN Real level(Term term) const {
    if (!orders_.has(term)) return 0.0;
    return select(is_open(), orders_[term], Real(0.0));
  }

  LOCKSTEP_FN void enter(const Mask<Real>& where, const Real& quantity, double price) const {
    const Real fee = fee_for<Real>(job_.terms, quantity, price, 1, false);
    cash_ = select(where, cash_ + (-quantity * price - fee), cash_);
    accounts_.slots_taken += one_where(where);
    position_.set_where(where, Field::quantity, quantity);
    position_.set_where(where, Field::entry_price, price);
    position_.set_where(where, Field::entry_time, static_cast<double>(time()));
    position_.set_where(where, Field::entry_fee, job_.terms.fee_rate(false));
    position_.set_where(where, Field::entries, 1.0);
    position_.set_where(where, Field::signal_time, static_cast<double>(orders_.signal_time));

    const LevelsOf<Real> first = rules_.template levels_for<Real>(orders_, price);
    position_.set_where(where, Field::signed_stop, if_positive(first.stop));
    if (!orders_.has_levels) orders_.levels = {};
    orders_.levels = {select(where, first.stop, orders_.levels.stop),
                      select(where, first.target, orders_.levels.target)};
    orders_.has_levels = true;
  }

  LOCKSTEP_FN void leave_at(const LevelExits<Real>& exits) const {
    const Mask<Real> leaves = exits.price > 0.0 && is_open();
    if (any_lane(leaves)) leave(leaves, exits.price, exits.is_maker, time());
  }

  /// The entry's fee is worked out again here, which is cheaper than keeping it.
  LOCKSTEP_FN void leave(const Mask<Real>& where, const Real& price, const Mask<Real>& is_maker,
                         Millis exit_time) const {
    const Real quantity = position_.read(Field::quantity);
    const Real entry_price = position_.read(Field::entry_price);
    const Real entry_fee = fee_for<Real>(job_.terms, quantity, entry_price, 1, false);
    const Real fee = fee_for<Real>(job_.terms, quantity, price, 1, is_maker);
    const Real proceeds = quantity * price - fee;
    const Real profit =
        without_noise((-quantity * entry_price - entry_fee) + proceeds, quantity, entry_price);
    cash_ = select(where, cash_ + proceeds, cash_);
    accounts_.slots_taken -= one_where(where);
    accounts_.totals.count(where, profit, entry_fee + fee);

    const PositionState<double> flat;
    position_.set_where(where, Field::quantity, flat.quantity);
    position_.set_where(where, Field::entry_price, flat.entry_price);
    position_.set_where(where, Field::entry_time, flat.entry_time);
    position_.set_where(where, Field::entry_fee, flat.entry_fee);
    position_.set_where(where, Field::entries, flat.entries);
    position_.set_where(where, Field::signal_time, flat.signal_time);
    position_.set_where(where, Field::last_exit_time, static_cast<double>(exit_time));
    position_.set_where(where, Field::last_profit, profit);
  }

  const Job& job_;
  std::size_t cell_;
  FillRules rules_;
  const Step& tick_;
  LaneSet& due_;
  Published<Real, Spacing> position_;
  Real& cash_;
  const Real& equity_;
  PendingOrders<Real>& orders_;
  MarketAccounts<Real>& accounts_;
};

/// Makes one row's fills with MarketFills, in the pairs that are listed in their order. Any other
/// pair that the ledger has lanes due in must have no candle.
template <class Real, int Spacing = 1>
struct MarketSettlement {
  const Ledger& ledger;
  const Job& job;
  std::size_t row;
  const int* pairs;
  int count;
  PendingOrders<Real>* orders;  ///< [pair]
  MarketAccounts<Real>& accounts;
  const Real& equity;

  LOCKSTEP_FN MarketFills<Real, Spacing> fills(int pair) const {
    return {ledger, job, row, pair, orders[pair], accounts, equity};
  }

  LOCKSTEP_FN void fill() const {
    if (count == 1 && job.has_candle(row, *pairs)) {
      take_candle_steps(fills(*pairs));
    } else {
      fill_in_steps();
    }
  }

  /// Does what fill() does without its short cut for a single pair, which would only divide a GPU's
  /// warp.
  LOCKSTEP_FN void fill_in_steps() const {
    for (int index = 0; index < count; ++index) {
      if (job.has_just_ended(row, pairs[index])) fills(pairs[index]).close_at_last_price();
    }
    take_candle_steps(*this);
  }

  LOCKSTEP_FN void exits_at_open() const {
    for (int index = 0; index < count; ++index) {
      if (job.has_candle(row, pairs[index])) fills(pairs[index]).exits_at_open();
    }
  }
  LOCKSTEP_FN void entries_at_open() const {
    const bool in_turns = job.eligibility != nullptr;
    for (int turn = 0; turn < (in_turns ? job.pairs : count); ++turn) {
      const int pair = in_turns ? job.eligibility_of(row, turn).pair_at_this_turn : pairs[turn];
      if (ledger.due_lanes[std::ptrdiff_t{pair} * Spacing].due != 0 && job.has_candle(row, pair))
        fills(pair).entries_at_open();
    }
  }
  LOCKSTEP_FN static void margin_closeout() {}
  LOCKSTEP_FN void fills_inside() const {
    for (int index = 0; index < count; ++index) {
      if (job.has_candle(row, pairs[index])) fills(pairs[index]).fills_inside();
    }
  }
};

/// Writes what MarketFills has booked into the ledger's accounts and slots, which must be fresh.
template <class Real, int Spacing = 1>
LOCKSTEP_FN void hand_over(const MarketAccounts<Real>& accounts, const Ledger& ledger,
                           const Job& job) {
  for (int index = 0; index < lane_count<Real>; ++index) {
    ledger.accounts[index] = {.slots_taken = static_cast<int>(lane(accounts.slots_taken, index)),
                              .totals = accounts.totals.in_lane(index)};
    for (int pair = 0; pair < job.pairs; ++pair) {
      const Published<Real, Spacing> position(ledger.positions, pair);
      RoundTrip& trip = ledger.slot(pair, index).trip;
      trip.held.last_exit_time = lane(position[Field::last_exit_time], index);
      trip.held.last_profit = lane(position[Field::last_profit], index);
      const double quantity = lane(position[Field::quantity], index);
      if (quantity == 0) continue;
      const double price = lane(position[Field::entry_price], index);
      const auto time = static_cast<Millis>(lane(position[Field::entry_time], index));
      trip.open(pair, 1, static_cast<Millis>(lane(position[Field::signal_time], index)), time,
                false, job.terms);
      trip.held.entries = 1;
      trip.enter(quantity, price, fee_for(job.terms, quantity, price, 1, false), time, quantity);
    }
  }
}

}  // namespace lockstep::inline backtester
