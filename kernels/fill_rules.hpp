// Which orders fill in a candle, at what price and in what size: docs/fills.md as code. The candle
// loop, the engine and the paper broker all call these.
#pragma once

#include "kernels/terms.hpp"
#include "strategy/candle.hpp"
#include "strategy/lanes.hpp"
#include "strategy/orders.hpp"
#include "strategy/position.hpp"

namespace lockstep {

/// The prices at which a position leaves. One that is off is undefined.
template <class Real>
struct Levels {
  Real stop = undefined;
  Real target = undefined;

  LOCKSTEP_FN Mask<Real> stopped_at(double price) const { return price <= stop; }
  /// A touch is not a fill: the target may be last in the queue at its price.
  LOCKSTEP_FN Mask<Real> target_passed_at(double price) const { return price > target; }
};

template <class Real>
struct Exit {
  Mask<Real> fills;
  Mask<Real> at_stop;
  Mask<Real> at_target;
  Real price;
};

/// Drops an entry asked for while a position is open, and an exit asked for while none is.
template <class Real>
LOCKSTEP_FN void drop_impossible(Orders<Real>& orders, const Position<Real>& position) {
  const auto open = position.is_open();
  orders.entering = orders.entering && !open;
  orders.exiting = orders.exiting && open;
}

template <class Real>
LOCKSTEP_FN Levels<Real> levels_for(const Position<Real>& position, const Orders<Real>& orders,
                                    const Instrument& instrument) {
  const auto open = position.is_open();
  const Real stop = instrument.tick.down(position.entry_price * (1.0 - orders.stop_fraction));
  const Real target = instrument.tick.down(position.entry_price * (1.0 + orders.target_fraction));
  return {select(open && orders.stop_fraction > 0.0, stop, undefined),
          select(open && orders.target_fraction > 0.0, target, undefined)};
}

LOCKSTEP_FN double buy_price(double quoted, const Terms& terms, const Instrument& instrument) {
  return instrument.tick.up(quoted * (1.0 + terms.slippage));
}

template <class Real>
LOCKSTEP_FN Real sell_price(const Real& quoted, const Terms& terms, const Instrument& instrument) {
  return instrument.tick.down(quoted * (1.0 - terms.slippage));
}

template <class Real>
LOCKSTEP_FN Exit<Real> exit_at_open(const Candle& candle, const Mask<Real>& asked,
                                    const Levels<Real>& levels, const Terms& terms,
                                    const Instrument& instrument) {
  const Mask<Real> at_stop = !asked && levels.stopped_at(candle.open);
  const Mask<Real> at_target = !asked && !at_stop && levels.target_passed_at(candle.open);
  const Real market = sell_price(candle.open, terms, instrument);
  return {asked || at_stop || at_target, at_stop, at_target,
          select(at_target, greater(levels.target, market), market)};
}

/// A candle cannot tell which of its extremes came first, so the stop wins.
template <class Real>
LOCKSTEP_FN Exit<Real> exit_inside(const Candle& candle, const Levels<Real>& levels,
                                   const Terms& terms, const Instrument& instrument) {
  const Mask<Real> at_stop = levels.stopped_at(candle.low);
  const Mask<Real> at_target = !at_stop && levels.target_passed_at(candle.high);
  return {at_stop || at_target, at_stop, at_target,
          select(at_stop, sell_price(levels.stop, terms, instrument), levels.target)};
}

template <class Real>
LOCKSTEP_FN Real exit_fee_rate(const Exit<Real>& exit, const Terms& terms) {
  return select(exit.at_target, terms.maker_fee, terms.taker_fee);
}

/// How much an entry at `price` buys: 0 when it lacks a slot, the cash, or the venue's minimum.
template <class Real>
LOCKSTEP_FN Real entry_quantity(const Real& cash, const Real& free_slots, double price,
                                const Terms& terms, const Instrument& instrument) {
  // Ten stakes of a tenth must fit, whatever rounding has left of the cash.
  constexpr double rounding_allowance = 1.0 + 1e-12;
  const Real wanted = terms.stake > 0 ? Real(terms.stake) : cash / greater(free_slots, Real(1.0));
  const Real stake = lesser(wanted, cash);
  const Real quantity = instrument.lot.down(stake / (price * (1.0 + terms.taker_fee)));
  const auto possible = free_slots > 0.0 && wanted <= cash * rounding_allowance && quantity > 0.0 &&
                        quantity >= instrument.min_quantity &&
                        quantity * price >= instrument.min_value;
  return select(possible, quantity, 0.0);
}

}  // namespace lockstep
