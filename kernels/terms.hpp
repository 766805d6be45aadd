// The terms on which an account trades: its money, its costs and each pair's steps.
#pragma once

#include "strategy/lanes.hpp"

namespace lockstep {

struct Terms {
  double cash = 10'000;
  double stake = 0;  ///< Spent on each entry, fee included. 0 is free cash / free slots.
  int max_open = 0;  ///< 0 is as many slots as pairs.
  double maker_fee = 0.001;
  double taker_fee = 0.001;
  double slippage = 0.0005;  ///< Includes half the spread.

  LOCKSTEP_FN int slots(int pairs) const {
    return max_open > 0 && max_open < pairs ? max_open : pairs;
  }
  bool operator==(const Terms&) const = default;
};

/// A price tick or a lot step, held as whole units over a power of ten. A multiple of it is then
/// one correctly rounded division, and so the very double that its decimal text reads as.
struct Step {
  double units = 0;  ///< 0 turns rounding off.
  double scale = 1;

  static Step of(double size);
  double size() const { return units / scale; }

  template <class Real>
  LOCKSTEP_FN Real down(const Real& value) const {
    constexpr double on_step_within = 1e-6;
    if (units == 0) return value;
    return round_down(value * scale / units + on_step_within) * units / scale;
  }
  template <class Real>
  LOCKSTEP_FN Real up(const Real& value) const {
    return -down(-value);
  }
  bool operator==(const Step&) const = default;
};

/// A venue's rules for one pair. The default rounds nothing and has no minimum.
struct Instrument {
  Step tick;
  Step lot;
  double min_quantity = 0;
  double min_value = 0;

  bool operator==(const Instrument&) const = default;
};

}  // namespace lockstep
