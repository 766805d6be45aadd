// Window, which keeps the latest values of a series in the memory that Setup hands out.
#pragma once

#include "strategy/setup.hpp"

namespace lockstep {

inline constexpr int longest_window = 1'000'000;

/// How many candles back each lane looks: a whole number from 0 to longest_window.
template <class Real>
class Ages {
 public:
  LOCKSTEP_FN explicit Ages(const Real& ages) {
    for (int index = 0; index < lane_count<Real>; ++index) {
      const int age = static_cast<int>(lesser(greater(lane(ages, index), 0.0), longest_window));
      ages_[index] = age;
      offsets_[index] = age * lane_count<Real> + index;
      least_ = age < least_ ? age : least_;
      most_ = age > most_ ? age : most_;
      consecutive_ = consecutive_ && age == ages_[0] + index;
    }
  }

  /// These three depend on which parameter sets share a Pack, so they may change the speed of a
  /// calculation but never its result.
  LOCKSTEP_FN int least() const { return least_; }
  LOCKSTEP_FN int most() const { return most_; }
  LOCKSTEP_FN bool consecutive() const { return consecutive_; }

  LOCKSTEP_FN const int* each() const { return ages_; }
  /// Each lane's distance, in doubles, from the newest slot of a ring of Reals.
  LOCKSTEP_FN const int* offsets() const { return offsets_; }

 private:
  int ages_[lane_count<Real>];     // NOLINT(modernize-avoid-c-arrays): see pack.hpp
  int offsets_[lane_count<Real>];  // NOLINT(modernize-avoid-c-arrays)
  int least_ = longest_window;
  int most_ = 0;
  bool consecutive_ = true;
};

/// A ring buffer in which older values lie at higher addresses. With two `Copies`, the second lies
/// behind the first, so that a reader can run on from the newest slot without wrapping. `Real` only
/// keeps each instruction set's code apart.
template <class Real, class Value, int Copies>
class Ring {
 public:
  LOCKSTEP_FN Ring(Setup<Real>& setup, int oldest_age) : spacing_(setup.spacing()) {
    const int room = setup.room_for(oldest_age);
    while (wrap_ < room) wrap_ = 2 * wrap_ + 1;
    constexpr int to_a_slot = lane_count<Real> / lane_count<Value>;
    slots_ = reinterpret_cast<Value*>(setup.take((Copies * capacity() - 1) / to_a_slot + 1));
  }

  LOCKSTEP_FN int capacity() const { return wrap_ + 1; }
  LOCKSTEP_FN int newest() const { return newest_; }
  LOCKSTEP_FN const double* doubles() const { return reinterpret_cast<const double*>(slots_); }

  LOCKSTEP_FN void push(const Value& value) {
    newest_ = (newest_ - 1) & wrap_;
    store(newest_, value);
  }
  LOCKSTEP_FN void put(int age, const Value& value) { store((newest_ + age) & wrap_, value); }
  LOCKSTEP_FN Value at(int age) const { return slots_[place((newest_ + age) & wrap_)]; }

 private:
  LOCKSTEP_FN void store(int slot, const Value& value) {
    for (int copy = 0; copy < Copies; ++copy) slots_[place(slot + copy * capacity())] = value;
  }
  LOCKSTEP_FN int place(int slot) const { return lane_count<Real> == 1 ? slot * spacing_ : slot; }

  Value* slots_;
  int spacing_;
  int wrap_ = 0;  ///< The capacity minus one. The capacity is a power of two.
  int newest_ = 0;
};

/// The latest values of a series: push() adds one, and at(age) reads one. Age 0 is the newest
/// value, and an age that nothing has reached yet is undefined.
///
/// While only plain numbers are pushed, such as a candle's close, the lanes share one narrow ring
/// of doubles, which stays in the first-level cache. Pushing a Pack switches to a wide ring of
/// Packs.
template <class Real>
class Window {
 public:
  LOCKSTEP_FN Window(Setup<Real>& setup, int oldest_age)
      : wide_(setup, oldest_age), narrow_(setup, oldest_age) {}

  LOCKSTEP_FN void push(double value) {
    if (is_narrow_) [[likely]] {
      narrow_.push(value);
    } else {
      wide_.push(value);
    }
  }
  LOCKSTEP_FN void push(const Real& value) {
    if (is_narrow_) [[unlikely]] {
      for (int age = 0; age < wide_.capacity(); ++age) wide_.put(age, narrow_.at(age));
      is_narrow_ = false;
    }
    wide_.push(value);
  }

  LOCKSTEP_FN Real at(int age) const { return is_narrow_ ? Real(narrow_.at(age)) : wide_.at(age); }

  LOCKSTEP_FN Real at(const Ages<Real>& ages) const {
    if (ages.least() == ages.most()) return at(ages.most());
    if (!is_narrow_) {
      return Real::gather(wide_.doubles(), ages.offsets(), wide_.newest() * Real::lanes,
                          wide_.capacity() * Real::lanes - 1);
    }
    const double* const newest = narrow_.doubles() + narrow_.newest();
    if (!ages.consecutive()) return Real::gather(newest, ages.each(), 0, ~0);
    // A sweep in steps of one gives consecutive ages, which one copy can fetch.
    Real values;
    const double* from = newest + ages.least();
    LOCKSTEP_UNROLL(8)
    for (auto& part : values.part) {
      __builtin_memcpy(&part, from, sizeof(part));
      from += sizeof(part) / sizeof(double);
    }
    return values;
  }

  /// Calls `job` with the ring in use, so that work on a narrow window is done once for all lanes.
  template <class Job>
  LOCKSTEP_FN auto apply(const Job& job) {
    return is_narrow_ ? job(narrow_) : job(wide_);
  }

 private:
  Ring<Real, Real, 1> wide_;
  Ring<Real, double, 2> narrow_;
  bool is_narrow_ = true;
};

template <>
class Window<double> {
 public:
  LOCKSTEP_FN Window(Setup<double>& setup, int oldest_age) : ring_(setup, oldest_age) {}

  LOCKSTEP_FN void push(double value) { ring_.push(value); }
  LOCKSTEP_FN double at(int age) const { return ring_.at(age); }
  LOCKSTEP_FN double at(const Ages<double>& ages) const { return ring_.at(ages.most()); }

  template <class Job>
  LOCKSTEP_FN auto apply(const Job& job) {
    return job(ring_);
  }

 private:
  Ring<double, double, 1> ring_;
};

}  // namespace lockstep
