#pragma once

#include "strategy/candle.hpp"
#include "strategy/indicators/averages.hpp"

namespace lockstep {

/// Money flow index: the money traded on candles whose typical price rose, as a percentage of that
/// traded on candles where it rose or fell.
template <class Real>
class Mfi {
 public:
  LOCKSTEP_FN Mfi(Setup<Real>& setup, const Real& period)
      : inflow_(setup, period), outflow_(setup, period) {}

  LOCKSTEP_FN Real operator()(const Real& high, const Real& low, const Real& close,
                              const Real& volume) {
    return of_price(typical_price(high, low, close), volume);
  }
  LOCKSTEP_FN Real operator()(const Candle& candle) {
    return of_price(typical_price(candle.high, candle.low, candle.close), candle.volume);
  }

  LOCKSTEP_FN Real warmup() const { return inflow_.warmup() + 1.0; }

 private:
  LOCKSTEP_FN Real of_price(const Real& price, const Real& volume) {
    const Real change = clear_difference(price, previous_(price));
    const Real money = price * volume;
    const Real none = defined_with(Real(0.0), change + money);
    const Real inflow = inflow_(select(change > 0.0, money, none));
    return percent(inflow, inflow + outflow_(select(change < 0.0, money, none)));
  }

  Previous<Real> previous_;
  Sma<Real> inflow_;
  Sma<Real> outflow_;
};

}  // namespace lockstep
