#pragma once

#include <cstddef>
#include <type_traits>

#include "strategy/candle.hpp"
#include "strategy/lanes.hpp"

namespace lockstep {

/// The size of each of a strategy's windows, in the order of their construction, as the largest
/// that any parameter set has needed. GPU threads whose windows are equally large keep in step.
struct WindowPlan {
  static constexpr int most_windows = 64;
  int oldest_ages[most_windows]{};  // NOLINT(modernize-avoid-c-arrays): see pack.hpp
};

/// The optional first argument of a strategy's constructor. It gives the timeframe, and hands out
/// memory for windows from one block, the arena.
///
/// Each strategy is built twice: first with no arena, to measure how much memory it takes, and then
/// on an arena that is filled with `undefined`. So a constructor must not use its windows.
template <class Real>
class Setup {
 public:
  /// `spacing` is the distance between two slots. On a GPU, other threads' slots lie between them.
  LOCKSTEP_FN explicit Setup(Millis timeframe, Real* arena = nullptr, WindowPlan* plan = nullptr,
                             int spacing = 1)
      : timeframe_(timeframe), arena_(arena), plan_(plan), spacing_(spacing) {}

  LOCKSTEP_FN Millis timeframe() const { return timeframe_; }

  /// Whether the strategy runs for the daemon, or for a backtest that repeats or imitates it. Only
  /// the indicators in indicators/talib/ ask.
  LOCKSTEP_FN bool is_live() const { return is_live_; }
  LOCKSTEP_FN void set_live(bool is_live) { is_live_ = is_live; }

  LOCKSTEP_FN int spacing() const { return spacing_; }

  /// The oldest age that the next window must make room for: its own, or the plan's if that is
  /// more.
  LOCKSTEP_FN int room_for(int oldest_age) {
    if (plan_ == nullptr || windows_ == WindowPlan::most_windows) return oldest_age;
    int& planned = plan_->oldest_ages[windows_++];
    planned = oldest_age > planned ? oldest_age : planned;
    return planned;
  }
  /// Reserves slots in the arena. Returns null while the strategy is only being measured.
  LOCKSTEP_FN Real* take(int slots) {
    Real* const first = arena_ == nullptr ? nullptr : arena_ + taken_ * spacing_;
    taken_ += static_cast<std::size_t>(slots);
    return first;
  }
  LOCKSTEP_FN std::size_t taken() const { return taken_; }

  /// Builds an indicator, and passes it this Setup if it takes one.
  template <class Indicator, class... Arguments>
  LOCKSTEP_FN Indicator make(const Arguments&... arguments) {
    // nvcc takes the same test as a requires-expression for false if the arguments differ in type.
    if constexpr (std::is_constructible_v<Indicator, Setup&, const Arguments&...>) {
      return Indicator(*this, arguments...);
    } else {
      return Indicator(arguments...);
    }
  }
  /// Builds an indicator of plain doubles, such as Sma<double>, which all lanes share. It suits one
  /// whose inputs and periods no parameter touches.
  template <class Indicator, class... Arguments>
  LOCKSTEP_FN Indicator make_shared(const Arguments&... arguments) {
    if constexpr (lane_count<Real> == 1) {
      return make<Indicator>(arguments...);
    } else {
      Setup<double> narrow(timeframe_, reinterpret_cast<double*>(take(0)));
      narrow.set_live(is_live_);
      const auto made = narrow.make<Indicator>(arguments...);
      take(static_cast<int>((narrow.taken() + lane_count<Real> - 1) / lane_count<Real>));
      return made;
    }
  }

  // The members below are for SharedSeries and the candle loop.

  /// Names the series whose values the loop will give, one bit for each. They get no windows.
  LOCKSTEP_FN void set_given_series(unsigned long long given) { given_series_ = given; }
  /// Numbers a strategy's series in the order of their construction. It is -1 past the last bit.
  LOCKSTEP_FN int number_series() { return series_ < 64 ? series_++ : -1; }
  LOCKSTEP_FN bool is_given(int series) const {
    return series >= 0 && ((given_series_ >> series) & 1U) != 0;
  }
  LOCKSTEP_FN Setup for_series(bool is_given) const {
    Setup own = *this;
    own.given_series_ = 0;
    if (is_given) {
      own.arena_ = nullptr;
      own.plan_ = nullptr;
    }
    return own;
  }
  LOCKSTEP_FN void continue_after(const Setup& series) {
    windows_ = series.windows_;
    taken_ = series.taken_;
  }

 private:
  Millis timeframe_;
  Real* arena_;
  WindowPlan* plan_;
  int spacing_;
  int windows_ = 0;
  int series_ = 0;
  unsigned long long given_series_ = 0;
  bool is_live_ = false;
  std::size_t taken_ = 0;
};

}  // namespace lockstep
