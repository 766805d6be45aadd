#pragma once

#include "strategy/candle.hpp"
#include "strategy/lanes.hpp"

namespace lockstep {

/// The part of a Position that only fills change. All Reals, so that it can be copied lane by lane.
template <class Real>
struct PositionState {
  Real quantity = 0.0;              ///< Positive for a short too.
  Real side = 1.0;                  ///< -1 for a short, and otherwise 1.
  Real entry_price = undefined;     ///< The weighted average. Undefined while flat.
  Real entry_time = undefined;      ///< The open of the candle of its first fill.
  Real entry_fee = 0.0;             ///< As a fraction of the value.
  Real by_limit = 0.0;              ///< 1 when a limit order opened it.
  Real entries = 0.0;               ///< 1, and one more for each addition.
  Real waiting = 0.0;               ///< The side of a limit entry that rests, or 0.
  Real signal_time = undefined;     ///< The candle at whose close it, or that entry, was asked for.
  Real last_exit_time = undefined;  ///< The open of the candle in which the last trade closed.
  Real last_profit = undefined;     ///< That trade's, after fees.
};

/// What is held in one pair at a candle's close. Times are in milliseconds.
template <class Real>
struct Position : PositionState<Real> {
  double now = 0;  ///< That close.

  LOCKSTEP_FN Mask<Real> is_open() const { return this->quantity > 0.0; }
  LOCKSTEP_FN Mask<Real> is_long() const { return is_open() && this->side > 0.0; }
  LOCKSTEP_FN Mask<Real> is_short() const { return this->side < 0.0; }
  LOCKSTEP_FN Mask<Real> is_waiting() const { return this->waiting != 0.0; }

  // These are undefined while it is flat.

  LOCKSTEP_FN Real minutes_held() const { return minutes_since(this->entry_time); }

  /// How far `price` lies in its favour, as a fraction of the entry price.
  LOCKSTEP_FN Real gain_at(const Real& price) const {
    return this->side * (price / this->entry_price - 1.0);
  }
  LOCKSTEP_FN Real price_at_gain(const Real& fraction) const {
    return this->entry_price * (1.0 + this->side * fraction);
  }
  LOCKSTEP_FN Real price_at_distance(const Real& in_favour) const {
    return this->entry_price + this->side * in_favour;
  }
  /// Where leaving, at a cost of `exit_cost` of the value, makes `profit` of the stake after costs.
  LOCKSTEP_FN Real price_at_profit(const Real& profit, double exit_cost) const {
    const Real proceeds = this->side + this->entry_fee + profit * (1.0 + this->entry_fee);
    return this->entry_price * proceeds *
           select(is_short(), -1.0 / (1.0 + exit_cost), 1.0 / (1.0 - exit_cost));
  }

  LOCKSTEP_FN Real minutes_since(const Real& time) const {
    return (now - time) / static_cast<double>(millis_per_minute);
  }
};

}  // namespace lockstep
