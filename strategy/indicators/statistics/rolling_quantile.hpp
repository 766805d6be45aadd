#pragma once

#include "strategy/indicators/detail/finite.hpp"
#include "strategy/indicators/lag.hpp"

namespace lockstep {

/// A quantile of those of the latest `period` inputs that are defined, if `min_count` of them are.
/// It interpolates between neighbours, so a `share` of 0.5 gives the median. A call takes time in
/// proportion to the period.
template <class Real>
class RollingQuantile {
 public:
  LOCKSTEP_FN RollingQuantile(Setup<Real>& setup, const Real& period, const Real& share,
                              const Real& min_count)
      : leaving_(setup, whole_period(period)),
        length_(Ages<Real>(warmup()).most()),
        sorted_(setup, length_),
        share_(share),
        min_count_(greater(min_count, 1.0)) {}

  template <class Input>
  LOCKSTEP_FN Real operator()(const Input& input) {
    const Input value = finite_or_undefined(input) + 0.0;
    const Real left = leaving_(value);
    count_ += one_if_defined(value) - one_if_defined(left);
    const Real place = share_ * (count_ - 1.0);
    const Real rank = round_down(place);

    // One pass closes the gap that the leaving value makes, and opens one for the entering value.
    const Real entering = lesser(Real(value), vacant);
    Real lower = undefined;
    Real upper = undefined;
    Real before = -vacant;
    for (int index = 0; index < length_; ++index) {
      const Real kept = select(slot(index) >= left, slot(index + 1), slot(index));
      const Real placed = lesser(greater(before, entering), kept);
      sorted_.put(index, placed);
      before = kept;
      lower = select(index == rank, placed, lower);
      upper = select(index - 1 == rank, placed, upper);
    }
    const Real part = place - rank;
    const Real between = select(part == 0.5, 0.5 * (lower + upper), lower + (upper - lower) * part);
    return select(count_ >= min_count_, select(part == 0.0, lower, between), undefined);
  }

  LOCKSTEP_FN Real warmup() const { return leaving_.warmup() - 1.0; }

 private:
  /// What the slots after the defined inputs hold.
  static constexpr double vacant = __builtin_inf();

  LOCKSTEP_FN Real slot(int index) const { return lesser(sorted_.at(index), vacant); }

  Lag<Real> leaving_;
  int length_;
  Ring<Real, Real, 1> sorted_;
  Real share_;
  Real min_count_;
  Real count_ = 0.0;
};

}  // namespace lockstep
