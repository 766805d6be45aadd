#pragma once

#include "strategy/candle.hpp"
#include "strategy/lanes.hpp"

namespace lockstep {

/// On-balance volume: a running total that starts at the first volume, adds the volume when the
/// close rises, and subtracts it when the close falls.
template <class Real>
class Obv {
 public:
  LOCKSTEP_FN Real operator()(const Real& close, const Real& volume) {
    const auto defined = is_defined(close + volume);
    const Real flow = select(close == close_, 0.0, select(close < close_, -volume, volume));
    total_ += select(defined, flow, 0.0);
    close_ = select(defined, close, close_);
    return select(defined, total_, undefined);
  }
  LOCKSTEP_FN Real operator()(const Candle& candle) { return (*this)(candle.close, candle.volume); }

  LOCKSTEP_FN Real warmup() const { return 1.0; }

 private:
  Real close_ = undefined;
  Real total_ = 0.0;
};

}  // namespace lockstep
