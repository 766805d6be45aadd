// Finds the lanes in which a strategy's orders may fill on the next candle, and passes their orders
// on. Nearly always there are none. The orders are then dropped, and only the stop is kept.
#pragma once

#include "kernels/execution/fill_rules.hpp"
#include "kernels/loop/valuation.hpp"

namespace lockstep::inline backtester {

/// The prices that orders can meet in a candle. It is a tick wider than the candle, which saves
/// rounding the levels. Both are undefined where the pair has no candle.
struct Reach {
  double low;
  double high;

  LOCKSTEP_FN static Reach of(const BidAsk& quotes, double tick) {
    return {quotes.worst(-1) - tick, quotes.worst(1) + tick};
  }
};

/// Finds the lanes in which an order may fill. It errs toward naming too many.
template <class Real, bool Shorts>
class MayFill {
 public:
  LOCKSTEP_FN MayFill(const OrderIntents<Real>& intents, const Position<Real>& position)
      : intents_(intents),
        open_(position.is_open()),
        is_short_(Shorts ? position.is_short() : Mask<Real>(false)) {}

  /// At a stop or a target. Most levels stay put while the position does, so they are kept apart
  /// from the prices, and the compiler can work them out once for many candles.
  LOCKSTEP_FN Mask<Real> at_level(const Reach& reach) const {
    Mask<Real> due = false;
    if (intents_.signed_stop.given) {
      const Real stop = select(
          open_, select(intents_.has_unusable_stop, __builtin_inf(), intents_.signed_stop.value),
          Real(undefined));
      due = (Shorts ? select(is_short_, -reach.high, reach.low) : Real(reach.low)) <= stop;
    }
    if (intents_.signed_target.given) {
      const Real target = select(open_, intents_.signed_target.value, Real(undefined));
      due = due || (Shorts ? select(is_short_, -reach.low, reach.high) : Real(reach.high)) > target;
    }
    return due;
  }
  LOCKSTEP_FN Mask<Real> entry() const {
    return ((intents_.going_long && (!open_ || is_short_)) ||
            (intents_.going_short && !is_short_)) &&
           !intents_.blocked;
  }
  LOCKSTEP_FN Mask<Real> change() const {
    return open_ && (intents_.exiting || intents_.reducing || intents_.adding);
  }
  LOCKSTEP_FN Mask<Real> any_order(const Reach& reach) const {
    return at_level(reach) || change() || entry();
  }

 private:
  const OrderIntents<Real>& intents_;
  Mask<Real> open_;
  Mask<Real> is_short_;
};

/// Valuation::may_close_out() for one pair: whether a short would ruin the account at `price`.
template <class Real>
LOCKSTEP_FN Mask<Real> may_ruin(const Position<Real>& position, double price, const Real& cash) {
  return position.is_short() && position.quantity * ((1 + closeout_allowance) * price) >= cash;
}

/// Writes the previous close's stops into these lanes' plans. The loop leaves a plan out of date
/// while nothing can fill.
template <class Real>
LOCKSTEP_FN void recall_stops(const Ledger& ledger, const Job& job, int pair, LaneSet lanes,
                              const Real& signed_stops) {
  while (lanes != 0) {
    const int index = take_lane(lanes);
    PositionSlot& slot = ledger.slot(pair, index);
    const Decision earlier{.signed_stop = lane(signed_stops, index)};
    slot.plan.levels.stop = earlier.levels(slot.trip.held.side, job.instruments[pair].tick).stop;
  }
}

/// Gives these lanes' plans what was decided at the close of `candle`.
template <class Real>
LOCKSTEP_FN void revise_plans(const Ledger& ledger, const Job& job, int pair, LaneSet lanes,
                              const Decisions<Real>& decisions, const Candle& candle, bool listed) {
  while (lanes != 0) {
    const int index = take_lane(lanes);
    PositionSlot& slot = ledger.slot(pair, index);
    const Unmet unmet = slot.plan.revise(decisions.in_lane(index), slot.trip.held, candle, listed,
                                         job.instruments[pair]);
    if (ledger.log == nullptr || index != 0) continue;
    Departures& departures = ledger.log->departures;
    departures.both_sides += unmet.both_sides ? 1 : 0;
    departures.part_too_small += unmet.part_too_small ? 1 : 0;
    departures.stop_kept += unmet.stop_kept ? 1 : 0;
  }
}

}  // namespace lockstep::inline backtester
