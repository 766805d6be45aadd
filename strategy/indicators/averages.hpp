// Simple, weighted and Hull moving averages.
#pragma once

#include "strategy/indicators/detail/sliding.hpp"

namespace lockstep {

enum class Weights : bool { equal, linear };

/// A moving average that is updated in constant time. Strategies use it as Sma or Wma, below.
template <class Real, Weights Weighting>
class WindowMean {
 public:
  LOCKSTEP_FN WindowMean(Setup<Real>& setup, const Real& period)
      : sliding_(setup, period), share_(1.0 / warmup()), newest_share_(2.0 / (warmup() + 1.0)) {}

  template <class Input>
  LOCKSTEP_FN Real operator()(const Input& input) {
    const Real leaving = sliding_.slide(input);
    if constexpr (is_weighted) weighted_ += (input - mean_) * newest_share_;
    mean_ += (input - leaving) * share_;

    if (sliding_.needs_care(mean_ >= safe_from_ && mean_ <= safe_to_)) [[unlikely]] {
      keep_precision();
    }
    if (sliding_.window().apply(AnyRepeat{}) || sliding_.ages().least() == 1) [[unlikely]] {
      settle_flat_lanes(input);
    } else {
      repeating_ = false;
    }
    return is_weighted ? weighted_ : mean_;
  }

  LOCKSTEP_FN Real warmup() const { return sliding_.period(); }

 private:
  static constexpr bool is_weighted = Weighting == Weights::linear;
  /// A mean that has shrunk to a thousandth of its size has lost ten bits, and is recounted.
  static constexpr double least_share_of_ceiling = 0x1p-11;

  struct AnyRepeat {
    template <class Values>
    LOCKSTEP_FN bool operator()(const Values& values) const {
      return any_lane(values.at(0) == values.at(1));
    }
  };

  /// Recounts the lanes that have lost precision, and sets the range within which the mean needs no
  /// such check.
  LOCKSTEP_FN void keep_precision() {
    const Real size = absolute(mean_);
    ceiling_ = select(size > ceiling_, 2.0 * size, ceiling_);
    recount(sliding_.stale(size >= ceiling_ * least_share_of_ceiling));
    const Real least = ceiling_ * least_share_of_ceiling;
    safe_from_ = select(mean_ < 0.0, -ceiling_, least);
    safe_to_ = select(mean_ < 0.0, -least, ceiling_);
  }

  LOCKSTEP_FN void recount(const Mask<Real>& stale) {
    if (!any_lane(stale)) return;
    const Real period = warmup();
    Real sum = 0.0;
    Real weighted_sum = 0.0;
    for (int age = 0; any_lane(stale && age < period); ++age) {
      sum += select(age < period, sliding_.window().at(age), 0.0);
      if constexpr (is_weighted) weighted_sum += select(age < period, sum, 0.0);
    }
    mean_ = select(stale, sum / period, mean_);
    if constexpr (is_weighted) {
      weighted_ = select(stale, weighted_sum / (0.5 * period * (period + 1.0)), weighted_);
    }
    ceiling_ = select(stale, 2.0 * absolute(mean_), ceiling_);
  }

  /// Makes the mean of equal values exactly that value. Otherwise rounding would let a flat price
  /// cross its own average.
  LOCKSTEP_FN void settle_flat_lanes(const Real& input) {
    const Real run_before = repeating_ ? run_ : Real(1.0);
    run_ = select(input == sliding_.window().at(1), run_before + 1.0, 1.0);
    repeating_ = true;
    const auto flat = run_ >= warmup();
    mean_ = select(flat, input, mean_);
    if constexpr (is_weighted) weighted_ = select(flat, input, weighted_);
  }

  Sliding<Real> sliding_;
  Real share_;
  Real newest_share_;
  Real mean_ = undefined;
  Real weighted_ = undefined;
  Real ceiling_ = 0.0;  ///< A bound on the mean's absolute value since the last recount.
  Real safe_from_ = 0.0;
  Real safe_to_ = 0.0;
  Real run_ = 1.0;  ///< How many of the latest inputs are equal; 1 unless `repeating_`.
  bool repeating_ = false;
};

/// Simple moving average: the mean of the latest `period` inputs.
template <class Real>
using Sma = WindowMean<Real, Weights::equal>;

/// Weighted moving average: the newest input weighs `period`, and the oldest 1.
template <class Real>
using Wma = WindowMean<Real, Weights::linear>;

/// Hull moving average: WMA(2 WMA(period / 2) - WMA(period), sqrt(period)), with the periods
/// rounded down.
template <class Real>
class Hull {
 public:
  LOCKSTEP_FN Hull(Setup<Real>& setup, const Real& period)
      : half_(setup, 0.5 * period), whole_(setup, period), root_(setup, square_root(period)) {}

  template <class Input>
  LOCKSTEP_FN Real operator()(const Input& input) {
    return root_(2.0 * half_(input) - whole_(input));
  }

  LOCKSTEP_FN Real warmup() const { return whole_.warmup() + root_.warmup() - 1.0; }

 private:
  Wma<Real> half_;
  Wma<Real> whole_;
  Wma<Real> root_;
};

}  // namespace lockstep
