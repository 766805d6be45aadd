#pragma once

#include "strategy/candle.hpp"
#include "strategy/indicators/detail/common.hpp"
#include "strategy/indicators/detail/filling.hpp"
#include "strategy/window.hpp"

namespace lockstep {

/// How many calls ago the highest of the latest `period` + 1 inputs came. Of equal ones, the newest
/// counts.
template <class Real>
class AgeOfHighest {
 public:
  LOCKSTEP_FN AgeOfHighest(Setup<Real>& setup, const Real& period)
      : period_(whole_period(period)),
        filling_(period_ + 1.0),
        oldest_(Ages<Real>(period_).most()),
        window_(setup, oldest_) {}

  template <class Input>
  LOCKSTEP_FN Real operator()(const Input& input) {
    window_.push(input);
    age_ = select(input < highest_, age_ + 1.0, 0.0);
    highest_ = greater(highest_, Real(input));
    const auto has_left = age_ > period_;
    if (any_lane(has_left)) {
      highest_ = select(has_left, input, highest_);
      age_ = select(has_left, 0.0, age_);
      for (int age = 1; age <= oldest_; ++age) {
        const auto is_higher = has_left && age <= period_ && window_.at(age) > highest_;
        highest_ = select(is_higher, window_.at(age), highest_);
        age_ = select(is_higher, age, age_);
      }
    }
    return select(filling_(input), age_, undefined);
  }

  LOCKSTEP_FN const Real& period() const { return period_; }

 private:
  Real period_;
  Filling<Real> filling_;
  int oldest_;
  Window<Real> window_;
  Real highest_ = undefined;
  Real age_ = 0.0;
};

template <class Real>
struct AroonLines {
  Real down;
  Real up;
  Real oscillator;
};

/// Chande's Aroon. `up` is 100 at a new high, and 0 when the highest is `period` candles old.
/// `down` is the same for lows, and `oscillator` is `up` minus `down`.
template <class Real>
class Aroon {
 public:
  LOCKSTEP_FN Aroon(Setup<Real>& setup, const Real& period)
      : high_(setup, period), low_(setup, period), step_(100.0 / high_.period()) {}

  template <class High, class Low>
  LOCKSTEP_FN AroonLines<Real> operator()(const High& high, const Low& low) {
    const Real up = high_.period() - high_(high);
    const Real down = high_.period() - low_(-low);
    return {step_ * down, step_ * up, step_ * (up - down)};
  }
  LOCKSTEP_FN AroonLines<Real> operator()(const Candle& candle) {
    return (*this)(candle.high, candle.low);
  }

  LOCKSTEP_FN Real warmup() const { return high_.period() + 1.0; }

 private:
  AgeOfHighest<Real> high_;
  AgeOfHighest<Real> low_;
  Real step_;
};

}  // namespace lockstep
