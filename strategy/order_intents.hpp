// What a strategy's calls on its Orders add up to, for the engine to read.
#pragma once

#include "strategy/lanes.hpp"

namespace lockstep {

/// A value that may be left out. The compiler follows `given`, so what a strategy never asks for
/// costs nothing.
template <class Real>
struct Wish {
  Real value = undefined;
  bool given = false;

  LOCKSTEP_FN void set(const Real& to) {
    value = to;
    given = true;
  }
  LOCKSTEP_FN void set_where(const Mask<Real>& where, const Real& to) {
    set(select(where, to, value));
  }
  // An undefined value changes nothing.
  LOCKSTEP_FN void keep_greatest(const Real& other) {
    set(given ? select(is_defined(value), greater(other, value), other) : other);
  }
  LOCKSTEP_FN void keep_least(const Real& other) {
    set(given ? select(is_defined(value), lesser(other, value), other) : other);
  }

  LOCKSTEP_FN double in_lane(int index) const { return given ? lane(value, index) : undefined; }
};

/// Anything greater is no price, size or distance, but a calculation that has gone wrong.
inline constexpr double largest_amount = 1e100;

/// 0 turns a level off.
template <class Real>
LOCKSTEP_FN Real if_positive(const Real& value) {
  return select(value > 0.0, value, undefined);
}

/// The stop or the target of an entry, whose price is not known yet. The nearest wish counts.
template <class Real>
struct EntryLevel {
  Wish<Real> fraction;
  Wish<Real> distance;
  Wish<Real> profit;
  Wish<Real> highest;
  Wish<Real> lowest;

  LOCKSTEP_FN void by_fraction(const Real& size) { fraction.keep_least(if_positive(size)); }
  LOCKSTEP_FN void by_distance(const Real& size) { distance.keep_least(if_positive(size)); }
  LOCKSTEP_FN void at_profit(const Real& share) { profit.keep_least(share); }
  LOCKSTEP_FN void at_price(const Real& price) {
    highest.keep_greatest(if_positive(price));
    lowest.keep_least(if_positive(price));
  }
};

template <class Real>
struct OrderIntents {
  Mask<Real> going_long = false;
  Mask<Real> going_short = false;
  Mask<Real> adding = false;
  Mask<Real> blocked = false;
  Mask<Real> exiting = false;
  Mask<Real> reducing = false;

  Wish<Real> long_tag;
  Wish<Real> short_tag;
  Wish<Real> exit_tag;
  Wish<Real> reduce_tag;
  Wish<Real> reduce_share;

  Wish<Real> limit;
  Wish<Real> limit_candles;
  Wish<Real> size;
  Wish<Real> risk;
  EntryLevel<Real> entry_stop;
  EntryLevel<Real> entry_target;

  // Of the open position, times its side, so that the greater stop is the nearer on both sides.
  Wish<Real> signed_stop;
  Wish<Real> signed_target;
  /// A stop was asked for at something that is no price. It means nothing while flat.
  Mask<Real> has_unusable_stop = false;
};

}  // namespace lockstep
