#pragma once

#include <cstddef>

#include "strategy/candle.hpp"
#include "strategy/lanes.hpp"

namespace lockstep {

/// The oldest age of each of a strategy's windows, in the order of their making, over all the
/// parameter sets that were built with it. Sets that are given the same room keep in step.
struct WindowPlan {
  static constexpr int most_windows = 64;
  int oldest_ages[most_windows]{};  // NOLINT(modernize-avoid-c-arrays): see pack.hpp
};

/// What a strategy's constructor may take first: the timeframe, and the arena in which windows lie.
///
/// The engine builds each strategy twice: with no arena to learn how much it takes, and then on one
/// that is filled with `undefined`. So a constructor must not use its windows.
template <class Real>
class Setup {
 public:
  /// `spacing` is from one slot to the next. On a GPU other threads' slots lie between them.
  LOCKSTEP_FN explicit Setup(Millis timeframe, Real* arena = nullptr, WindowPlan* plan = nullptr,
                             int spacing = 1)
      : timeframe_(timeframe), arena_(arena), plan_(plan), spacing_(spacing) {}

  LOCKSTEP_FN Millis timeframe() const { return timeframe_; }

  LOCKSTEP_FN int spacing() const { return spacing_; }

  /// The oldest age that the next window makes room for.
  LOCKSTEP_FN int room_for(int oldest_age) {
    if (plan_ == nullptr || windows_ == WindowPlan::most_windows) return oldest_age;
    int& planned = plan_->oldest_ages[windows_++];
    planned = oldest_age > planned ? oldest_age : planned;
    return planned;
  }
  LOCKSTEP_FN Real* take(int slots) {
    Real* const first = arena_ == nullptr ? nullptr : arena_ + taken_ * spacing_;
    taken_ += static_cast<std::size_t>(slots);
    return first;
  }
  LOCKSTEP_FN std::size_t taken() const { return taken_; }

 private:
  Millis timeframe_;
  Real* arena_;
  WindowPlan* plan_;
  int spacing_;
  int windows_ = 0;
  std::size_t taken_ = 0;
};

}  // namespace lockstep
