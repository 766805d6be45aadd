#pragma once

#include "strategy/indicators/detail/common.hpp"
#include "strategy/indicators/detail/filling.hpp"
#include "strategy/window.hpp"

namespace lockstep {

enum class Extreme : bool { highest, lowest };

/// A rolling maximum or minimum by van Herk's method. Strategies use it as Highest or Lowest,
/// below.
///
/// Inputs come in blocks no longer than any lane's period. When a block is full, each slot of the
/// window is replaced by the extreme from there to the block's end. A result then takes one
/// comparison: the oldest slot against the extreme of the current block. Nothing is rounded, so the
/// length of the blocks changes no result.
template <class Real, Extreme Which>
class WindowExtreme {
 public:
  LOCKSTEP_FN WindowExtreme(Setup<Real>& setup, const Real& period)
      : filling_(whole_period(period)), oldest_(warmup() - 1.0), window_(setup, oldest_.most()) {}

  template <class Input>
  LOCKSTEP_FN Real operator()(const Input& input) {
    // Adding zero turns -0 into 0. They are equal, so which of them won would depend on the blocks.
    const auto value = input + 0.0;
    window_.push(value);
    of_block_ = better(Real(value), of_block_);
    Real result = better(window_.at(oldest_), of_block_);

    if (++in_block_ > oldest_.least()) {
      window_.apply(CloseBlock{in_block_, oldest_.most()});
      in_block_ = 0;
      of_block_ = worst;
    }
    if (warming_ || any_lane(!is_defined(value))) [[unlikely]] {
      const auto full = filling_(value);
      warming_ = any_lane(!full);
      result = select(full, result, undefined);
    }
    return result;
  }

  LOCKSTEP_FN Real warmup() const { return filling_.period(); }

 private:
  static constexpr double worst = (Which == Extreme::highest ? -1 : 1) * __builtin_inf();

  /// The more extreme of the two. An undefined `candidate` never wins.
  template <class Value>
  LOCKSTEP_FN static Value better(const Value& candidate, const Value& best) {
    return Which == Extreme::highest ? greater(candidate, best) : lesser(candidate, best);
  }

  struct CloseBlock {
    int length;
    int oldest_age;

    template <class Values>
    LOCKSTEP_FN void operator()(Values& values) const {
      decltype(values.at(0)) best = worst;
      int age = 0;
      for (; age < length; ++age) {
        best = better(values.at(age), best);
        values.put(age, best);
      }
      // An older slot is at least as extreme as a newer one, so the first unchanged slot ends the
      // work.
      for (; age < oldest_age; ++age) {
        const auto slot = values.at(age);
        best = better(slot, best);
        if (!any_lane(best != slot)) break;
        values.put(age, best);
      }
    }
  };

  Filling<Real> filling_;
  Ages<Real> oldest_;
  Window<Real> window_;
  Real of_block_ = worst;
  int in_block_ = 0;
  bool warming_ = true;
};

/// The highest of the latest `period` inputs, including this one.
template <class Real>
using Highest = WindowExtreme<Real, Extreme::highest>;

/// The lowest of the latest `period` inputs, including this one.
template <class Real>
using Lowest = WindowExtreme<Real, Extreme::lowest>;

}  // namespace lockstep
