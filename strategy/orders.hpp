#pragma once

#include "strategy/lanes.hpp"

namespace lockstep {

/// What a strategy asks for at a candle's close. It starts empty at every close, acts from the
/// pair's next candle, and holds through that candle alone.
template <class Real>
struct Orders {
  Mask<Real> entering = false;
  Mask<Real> exiting = false;
  Real stop_fraction = 0.0;
  Real target_fraction = 0.0;

  /// Buys at the next open. Ignored while a position is open.
  LOCKSTEP_FN void enter_long(const Mask<Real>& when) { entering = entering || when; }

  /// Sells the position at the next open. Ignored while there is none.
  LOCKSTEP_FN void exit(const Mask<Real>& when) { exiting = exiting || when; }

  /// Sets a stop and a target, as fractions of the entry's fill price. 0 leaves one off.
  LOCKSTEP_FN void protect(const Real& stop, const Real& target) {
    stop_fraction = stop;
    target_fraction = target;
  }
};

}  // namespace lockstep
