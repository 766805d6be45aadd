#pragma once

#include "strategy/indicators/detail/sliding.hpp"

namespace lockstep {

/// Whether the squared deviations are divided by the period, or by one less.
enum class Normalise : bool { population, sample };

/// The variance of the latest `period` inputs. The sample variance of a single input is 0.
template <class Real>
class Variance {
 public:
  LOCKSTEP_FN Variance(Setup<Real>& setup, const Real& period,
                       Normalise normalise = Normalise::population)
      : sliding_(setup, period),
        share_(1.0 / warmup()),
        scale_(normalise == Normalise::sample ? 1.0 / greater(warmup() - 1.0, 1.0) : share_) {}

  template <class Input>
  LOCKSTEP_FN Real operator()(const Input& input) {
    const Real entering = input - anchor_;
    const Real leaving = sliding_.slide(input) - anchor_;
    const Real change = entering - leaving;
    sum_ += change;
    squares_ += change * (entering + leaving);
    peak_squares_ = greater(squares_, peak_squares_);

    Real spread = squared_deviations();
    const auto sound = spread >= peak_squares_ * least_share_of_peak;
    if (sliding_.needs_care(sound)) [[unlikely]] {
      recount(sliding_.stale(sound), input);
      spread = squared_deviations();
    }
    return spread * scale_;
  }

  /// The mean of the window as of the last call.
  LOCKSTEP_FN Real mean() const { return anchor_ + sum_ * share_; }

  LOCKSTEP_FN Real warmup() const { return sliding_.period(); }

 private:
  /// Below this share of the peak, cancellation has taken too many bits. That happens when a spike
  /// leaves the window, or when the window is flat.
  static constexpr double least_share_of_peak = 0x1p-16;

  LOCKSTEP_FN Real squared_deviations() const { return squares_ - sum_ * share_ * sum_; }

  /// Recounts the sums around the newest input, so that a flat window sums to exactly 0.
  LOCKSTEP_FN void recount(const Mask<Real>& stale, const Real& newest) {
    if (!any_lane(stale)) return;
    Real sum = 0.0;
    Real squares = 0.0;
    for (int age = 1; any_lane(stale && age < warmup()); ++age) {
      const Real offset = select(age < warmup(), sliding_.window().at(age) - newest, 0.0);
      sum += offset;
      squares += offset * offset;
    }
    anchor_ = select(stale, newest, anchor_);
    sum_ = select(stale, sum, sum_);
    squares_ = select(stale, squares, squares_);
    peak_squares_ = select(stale, squares, peak_squares_);
  }

  Sliding<Real> sliding_;
  Real share_;
  Real scale_;
  Real anchor_ = undefined;  ///< The sums are of the inputs minus this, which keeps them small.
  Real sum_ = undefined;
  Real squares_ = undefined;
  Real peak_squares_ = 0.0;  ///< The largest `squares_` since the last recount.
};

/// The standard deviation of the latest `period` inputs.
template <class Real>
class StdDev {
 public:
  LOCKSTEP_FN StdDev(Setup<Real>& setup, const Real& period,
                     Normalise normalise = Normalise::population)
      : variance_(setup, period, normalise) {}

  template <class Input>
  LOCKSTEP_FN Real operator()(const Input& input) {
    return square_root(variance_(input));
  }

  LOCKSTEP_FN Real warmup() const { return variance_.warmup(); }

 private:
  Variance<Real> variance_;
};

}  // namespace lockstep
