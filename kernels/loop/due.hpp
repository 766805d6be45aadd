// Finds the lanes in which a strategy's orders may fill on the next candle, and passes their orders
// on. Nearly always there are none. The orders are then dropped, and only the stop is kept.
#pragma once

#include "kernels/execution/fill_rules.hpp"
#include "kernels/loop/valuation.hpp"

namespace lockstep {

/// The prices that orders can meet in a candle. It is a tick wider than the candle, which saves
/// rounding the levels. Both are undefined where the pair has no candle.
struct Reach {
  double low;
  double high;

  LOCKSTEP_FN static Reach of(const BidAsk& quotes, double tick) {
    return {quotes.worst(-1) - tick, quotes.worst(1) + tick};
  }
};

/// The lanes in which an order may fill. It errs toward naming too many.
template <bool Shorts, class Real>
LOCKSTEP_FN Mask<Real> may_fill(const OrderIntents<Real>& intents, const Position<Real>& position,
                                const Reach& reach) {
  const Mask<Real> is_short = Shorts ? position.is_short() : Mask<Real>(false);
  const Mask<Real> open = position.is_open();
  const Mask<Real> enters =
      (intents.going_long && (!open || is_short)) || (intents.going_short && !is_short);
  Mask<Real> changes = intents.exiting || intents.reducing || intents.adding;
  if (intents.signed_stop.given) {
    const Real worst = Shorts ? select(is_short, -reach.high, reach.low) : Real(reach.low);
    changes = changes || worst <= intents.signed_stop.value;
  }
  if (intents.signed_target.given) {
    const Real best = Shorts ? select(is_short, -reach.low, reach.high) : Real(reach.high);
    changes = changes || best > intents.signed_target.value;
  }
  return (open && (changes || intents.has_unusable_stop)) || (enters && !intents.blocked);
}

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

}  // namespace lockstep
