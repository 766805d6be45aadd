#pragma once

#include "strategy/candle.hpp"

namespace lockstep::inline backtester {

/// The prices at which a candle could be traded. A `direction` of 1 buys at the ask, and -1 sells
/// at the bid. The candles must outlive this object.
class BidAsk {
 public:
  LOCKSTEP_FN BidAsk(const Candle& bid, const Candle& ask) : bid_(&bid), ask_(&ask) {}
  /// Puts the bid and the ask half the spread to either side of `mid`.
  LOCKSTEP_FN BidAsk(const Candle& mid, double spread)
      : bid_(&mid), ask_(&mid), half_spread_(spread / 2) {}

  LOCKSTEP_FN double open(double direction) const { return on(direction, of(direction).open); }
  LOCKSTEP_FN double close(double direction) const { return on(direction, of(direction).close); }
  /// The lowest ask, or the highest bid.
  LOCKSTEP_FN double best(double direction) const {
    return on(direction, direction > 0 ? ask_->low : bid_->high);
  }
  /// The highest ask, or the lowest bid.
  LOCKSTEP_FN double worst(double direction) const {
    return on(direction, direction > 0 ? ask_->high : bid_->low);
  }

 private:
  LOCKSTEP_FN const Candle& of(double direction) const { return direction > 0 ? *ask_ : *bid_; }
  LOCKSTEP_FN double on(double direction, double price) const {
    return price * (1 + direction * half_spread_);
  }

  const Candle* bid_;
  const Candle* ask_;
  double half_spread_ = 0;
};

}  // namespace lockstep::inline backtester
