// The patterns of four candles or more.
#pragma once

#include "strategy/indicators/patterns/three_candles.hpp"

namespace lockstep::patterns {

struct ThreeBlackCrows : Rule<4, 14> {
  LOCKSTEP_FN static auto of(const auto& a, const auto& b, const auto& c, const auto& d) {
    return bearish(a.white && a.high > b.close && are_crows(b, c, d) && b.holds(c.open) &&
                   c.holds(d.open));
  }
};

struct ThreeLineStrike : Rule<4, 9> {
  LOCKSTEP_FN static auto follows(const auto& a, const auto& b) {
    return a.colour == b.colour && a.beyond(b.close, a.close) && b.open >= a.bottom - a.near() &&
           b.open <= a.top + a.near();
  }
  LOCKSTEP_FN static auto of(const auto& a, const auto& b, const auto& c, const auto& d) {
    const auto strikes =
        d.colour != a.colour && a.beyond(d.open, c.close) && d.beyond(d.close, a.open);
    return signal(a.colour, follows(a, b) && follows(b, c) && strikes);
  }
};

struct ConcealingBabySwallow : Rule<4, 14> {
  LOCKSTEP_FN static auto of(const auto& a, const auto& b, const auto& c, const auto& d) {
    return bullish(a.black && b.black && c.black && d.black && a.has_no_shadows() &&
                   b.has_no_shadows() && c.is_below(b) && c.upper > c.tiny() && c.high > b.close &&
                   c.is_inside(d));
  }
};

struct Breakaway : Rule<5, 15> {
  LOCKSTEP_FN static auto of(const auto& a, const auto& b, const auto& c, const auto& d,
                             const auto& e) {
    const auto runs_on = (a.white && c.is_higher(b) && d.is_higher(c)) ||
                         (a.black && c.is_lower(b) && d.is_lower(c));
    const auto ends_in_gap = e.beyond(e.close, b.open) && a.beyond(e.close, a.close);
    return signal(e.colour, a.is_long() && b.colour == a.colour && d.colour == a.colour &&
                                e.colour != a.colour && b.leaps_from(a) && runs_on && ends_in_gap);
  }
};

struct LadderBottom : Rule<5, 15> {
  LOCKSTEP_FN static auto of(const auto& a, const auto& b, const auto& c, const auto& d,
                             const auto& e) {
    const auto descends = a.black && b.black && c.black && b.open < a.open && c.open < b.open &&
                          b.close < a.close && c.close < b.close;
    return bullish(descends && d.black && d.upper > d.tiny() && e.white && e.open > d.open &&
                   e.close > d.high);
  }
};

struct MatHold : Rule<5, 15, 50> {
  LOCKSTEP_FN static auto of(const auto& a, const auto& b, const auto& c, const auto& d,
                             const auto& e) {
    const auto rests = b.is_short() && c.is_short() && d.is_short() && c.top < b.open &&
                       d.top < c.top && greater(c.bottom, d.bottom) < a.close &&
                       lesser(c.bottom, d.bottom) > a.close - a.depth();
    return bullish(a.white && a.is_long() && b.black && b.is_above(a) && rests && e.white &&
                   e.open > d.close && e.close > greater(greater(b.high, c.high), d.high));
  }
};

struct RiseFallThreeMethods : Rule<5, 15> {
  LOCKSTEP_FN static auto rests_in(const auto& a, const auto& b) {
    return b.is_short() && b.colour != a.colour && b.bottom < a.high && b.top > a.low;
  }
  LOCKSTEP_FN static auto of(const auto& a, const auto& b, const auto& c, const auto& d,
                             const auto& e) {
    const auto retreats = rests_in(a, b) && rests_in(a, c) && rests_in(a, d) &&
                          b.beyond(c.close, b.close) && b.beyond(d.close, c.close);
    return signal(a.colour, a.is_long() && retreats && e.colour == a.colour && e.is_long() &&
                                a.beyond(e.open, d.close) && a.beyond(e.close, a.close));
  }
};

/// The result of a trap that `Trap` finds, or twice that at the first of the next three closes to
/// pass the candle before the trap. A newer trap takes the place of an older one.
template <class Trap, class Real>
LOCKSTEP_FN Real with_confirmation(const Shape<Real>& last) {
  Real waiting = 0.0;
  Real level = 0.0;
  Real result = 0.0;
  for (int back = 3; back >= 0; --back) {
    const Shape<Real> a = last.before(back);
    const Real trap = Trap::at(a);
    const auto confirms = (waiting > 0.0 && a.close > level) || (waiting < 0.0 && a.close < level);
    result = select(trap != 0.0, trap, select(confirms, 2.0 * waiting, 0.0));
    waiting = select(trap != 0.0, trap, select(confirms, 0.0, waiting));
    level = select(trap > 0.0, a.before().high, select(trap < 0.0, a.before().low, level));
  }
  return result;
}

struct Hikkake : Rule<1, 6> {
  template <class Real>
  LOCKSTEP_FN static Real at(const Shape<Real>& c) {
    const Shape<Real> b = c.before();
    const auto is_inside = b.is_inside(b.before());
    return bullish(is_inside && c.is_lower(b)) + bearish(is_inside && c.is_higher(b));
  }
  LOCKSTEP_FN static auto of(const auto& a) { return with_confirmation<Hikkake>(a); }
};

struct ModifiedHikkake : Rule<1, 11> {
  template <class Real>
  LOCKSTEP_FN static Real at(const Shape<Real>& d) {
    const Shape<Real> b = d.before(2);
    const Real trap = Hikkake::at(d);
    const auto closes_at_end =
        (trap > 0.0 && b.close <= b.low + b.near()) || (trap < 0.0 && b.close >= b.high - b.near());
    return select(b.is_inside(b.before()) && closes_at_end, trap, 0.0);
  }
  LOCKSTEP_FN static auto of(const auto& a) { return with_confirmation<ModifiedHikkake>(a); }
};

}  // namespace lockstep::patterns
