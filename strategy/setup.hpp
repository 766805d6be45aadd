#pragma once

#include <cstddef>

#include "strategy/candle.hpp"
#include "strategy/lanes.hpp"

namespace lockstep {

/// What a strategy's constructor may take first: the timeframe, and the arena in which windows lie.
///
/// The engine builds each strategy twice: with no arena to learn how much it takes, and then on one
/// that is filled with `undefined`. So a constructor must not use its windows.
template <class Real>
class Setup {
 public:
  LOCKSTEP_FN explicit Setup(Millis timeframe, Real* arena = nullptr)
      : timeframe_(timeframe), arena_(arena) {}

  LOCKSTEP_FN Millis timeframe() const { return timeframe_; }

  LOCKSTEP_FN Real* take(int slots) {
    Real* const first = arena_ == nullptr ? nullptr : arena_ + taken_;
    taken_ += static_cast<std::size_t>(slots);
    return first;
  }
  LOCKSTEP_FN std::size_t taken() const { return taken_; }

 private:
  Millis timeframe_;
  Real* arena_;
  std::size_t taken_ = 0;
};

}  // namespace lockstep
