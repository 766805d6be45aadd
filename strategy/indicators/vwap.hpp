#pragma once

#include "strategy/candle.hpp"
#include "strategy/indicators/detail/common.hpp"

namespace lockstep {

/// Volume-weighted average price: the mean of the typical price, weighted by volume, since the
/// start of the UTC day or of another period of `length`. Until there is any volume, it is the
/// price itself.
template <class Real>
class Vwap {
 public:
  LOCKSTEP_FN explicit Vwap(Millis length = millis_per_day) : length_(length > 0 ? length : 1) {}

  LOCKSTEP_FN Real operator()(Millis time, const Real& price, const Real& volume) {
    if (time >= end_) [[unlikely]] {
      end_ = start_of(time, length_) + length_;
      money_ = 0.0;
      volume_ = 0.0;
    }
    const Real money = price * volume;
    money_ += select(is_defined(money), money, 0.0);
    volume_ += select(is_defined(money), volume, 0.0);
    return defined_with(select(volume_ > 0.0, money_ / volume_, price), money);
  }
  LOCKSTEP_FN Real operator()(const Candle& candle) {
    const double price = typical_price(candle.high, candle.low, candle.close);
    return (*this)(candle.time, price, candle.volume);
  }

  LOCKSTEP_FN Real warmup() const { return 1.0; }

 private:
  Millis length_;
  Millis end_ = 0;
  Real money_ = 0.0;
  Real volume_ = 0.0;
};

}  // namespace lockstep
