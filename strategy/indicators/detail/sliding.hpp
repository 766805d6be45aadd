#pragma once

#include "strategy/indicators/detail/common.hpp"
#include "strategy/indicators/detail/filling.hpp"
#include "strategy/window.hpp"

namespace lockstep {

/// The window behind a running total, which adds the value that enters and subtracts the one that
/// leaves. Such a total keeps old rounding errors, so this class also says when to recount it.
template <class Real>
class Sliding {
 public:
  LOCKSTEP_FN Sliding(Setup<Real>& setup, const Real& period)
      : filling_(whole_period(period)), ages_(filling_.period()), window_(setup, ages_.most()) {}

  /// Pushes `input`, and returns the value that leaves the window.
  template <class Input>
  LOCKSTEP_FN Real slide(const Input& input) {
    ++calls_;
    window_.push(input);
    return window_.at(ages_);
  }

  /// Whether the caller must now call stale(). `sound` marks the lanes whose total can still be
  /// trusted, which excludes those where it is undefined.
  LOCKSTEP_FN bool needs_care(const Mask<Real>& sound) const {
    return any_lane(!sound) || calls_ % calls_between_recounts == 0;
  }

  /// The lanes whose total must be recounted. Call it exactly once each time needs_care() is true.
  LOCKSTEP_FN Mask<Real> stale(const Mask<Real>& sound) {
    // A long window is recounted less often, which keeps the average cost of a call constant.
    const unsigned power_of_two = calls_ & (0U - calls_);
    const auto due =
        power_of_two >= calls_between_recounts && period() <= static_cast<double>(power_of_two);
    const auto full = filling_(window_.at(0));
    return full && (due || !sound);
  }

  LOCKSTEP_FN const Real& period() const { return filling_.period(); }
  LOCKSTEP_FN const Ages<Real>& ages() const { return ages_; }
  LOCKSTEP_FN Window<Real>& window() { return window_; }

 private:
  static constexpr unsigned calls_between_recounts = 2048;

  Filling<Real> filling_;
  Ages<Real> ages_;
  Window<Real> window_;
  unsigned calls_ = 0;
};

}  // namespace lockstep
