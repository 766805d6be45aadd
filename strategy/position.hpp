#pragma once

#include "strategy/lanes.hpp"

namespace lockstep {

/// What is held in one pair at a candle's close. The entry's fields mean nothing while it is flat.
template <class Real>
struct Position {
  Real quantity = 0.0;
  Real entry_price = 0.0;
  Real entry_time = 0.0;  ///< Open of the candle in which the entry filled, in milliseconds.

  LOCKSTEP_FN Mask<Real> is_open() const { return quantity > 0.0; }
};

}  // namespace lockstep
