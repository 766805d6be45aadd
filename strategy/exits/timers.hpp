// Exit helpers that go by the clock, which a strategy calls at every close.
#pragma once

#include "strategy/orders.hpp"

namespace lockstep {

/// Exits once a position has been held for `minutes`. 0 turns it off.
template <class Real>
class TimeOut {
 public:
  LOCKSTEP_FN explicit TimeOut(const Real& minutes)
      : longest_(if_positive(minutes) * static_cast<double>(millis_per_minute)) {}

  LOCKSTEP_FN Mask<Real> is_due(const Position<Real>& position) const {
    return position.now - position.entry_time >= longest_;
  }
  LOCKSTEP_FN void operator()(Orders<Real>& orders, Tag tag = {}) const {
    orders.exit(is_due(orders.position()), tag);
  }

 private:
  Real longest_;
};

/// Blocks entries after a losing trade, for `minutes` from the open of the candle in which it
/// closed.
template <class Real>
class CoolDown {
 public:
  LOCKSTEP_FN explicit CoolDown(const Real& minutes)
      : length_(minutes * static_cast<double>(millis_per_minute)) {}

  LOCKSTEP_FN Mask<Real> is_due(const Position<Real>& position) const {
    return position.last_profit < 0.0 && position.now - position.last_exit_time < length_;
  }
  LOCKSTEP_FN void operator()(Orders<Real>& orders) const {
    orders.block_entries(is_due(orders.position()));
  }

 private:
  Real length_;
};

}  // namespace lockstep
