// Small pieces of arithmetic that several indicators share.
#pragma once

#include "strategy/candle.hpp"
#include "strategy/lanes.hpp"
#include "strategy/window.hpp"

namespace lockstep {

/// Rounds a period down, and keeps it between 1 and longest_window.
template <class Real>
LOCKSTEP_FN Real whole_period(const Real& period) {
  return lesser(greater(round_down(period), 1.0), longest_window);
}

/// Returns `value`, or undefined in the lanes where `other` is undefined.
template <class Real>
LOCKSTEP_FN Real defined_with(const Real& value, const Real& other) {
  return select(is_defined(other), value, undefined);
}

/// `part` as a percentage of `whole`. It is 0 if `whole` is 0, as in TA-Lib.
template <class Real>
LOCKSTEP_FN Real percent(const Real& part, const Real& whole) {
  return select(whole == 0.0, defined_with(Real(0.0), part), 100.0 * (part / whole));
}

/// `a - b`, or 0 where the difference is only a rounding error. Otherwise, whether two prices tie
/// would depend on the order in which each was added up.
template <class Real>
LOCKSTEP_FN Real clear_difference(const Real& a, const Real& b) {
  return select(absolute(a - b) <= 1e-14 * (absolute(a) + absolute(b)), 0.0, a - b);
}

template <class High, class Low, class Close>
LOCKSTEP_FN auto typical_price(const High& high, const Low& low, const Close& close) {
  return (high + low + close) / 3.0;
}

/// Returns the previous call's input, and undefined on the first call.
template <class Real>
class Previous {
 public:
  LOCKSTEP_FN Real operator()(const Real& input) {
    const Real before = last_;
    last_ = input;
    return before;
  }

 private:
  Real last_ = undefined;
};

}  // namespace lockstep
