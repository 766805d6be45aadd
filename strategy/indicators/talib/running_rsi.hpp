#pragma once

#include "strategy/indicators/detail/common.hpp"
#include "strategy/indicators/detail/finite.hpp"

namespace lockstep {

/// An RSI that rounds exactly as TA-Lib's does. Where a price repeats, the RSI repeats too but for
/// its last bit, which then decides whether it has risen. After a gap (see UntilGap) it stays at 50
/// in a backtest, and starts again in the daemon.
template <class Real>
class RunningRsi {
 public:
  LOCKSTEP_FN RunningRsi(const Setup<Real>& setup, const Real& period)
      : period_(whole_period(period)),
        kept_(period_ - 1.0),
        share_(1.0 / period_),
        recovers_(setup.is_live()) {}

  LOCKSTEP_FN Real operator()(const Real& input) {
    Real change = input - previous_(input);
    if (recovers_ && any_lane(!is_finite_number(change))) [[unlikely]] {
      change = finite_or_undefined(change);
      seen_ = select(is_defined(change), seen_, 0.0);
      warming_ = true;
    }
    const Real gain = greater(0.0, change);
    if (warming_) [[unlikely]] {
      seen_ += select(seen_ > 0.0 || is_defined(change), 1.0, 0.0);
      gains_ = seeded(gains_, gain);
      losses_ = seeded(losses_, gain - change);
      warming_ = any_lane(seen_ <= period_);
      return select(seen_ >= period_, strength(), undefined);
    }
    gains_ = smoothed(gains_, gain);
    losses_ = smoothed(losses_, gain - change);
    return strength();
  }

  LOCKSTEP_FN Real warmup() const { return period_ + 1.0; }

 private:
  LOCKSTEP_FN Real smoothed(const Real& mean, const Real& move) const {
    return (mean * kept_ + move) * share_;
  }
  /// Adds up the first `period` moves, and then turns the sum into their mean.
  LOCKSTEP_FN Real seeded(const Real& sum, const Real& move) const {
    const Real grown = select(seen_ > 0.0, sum + move, 0.0);
    return select(seen_ < period_, grown,
                  select(seen_ == period_, grown * share_, smoothed(sum, move)));
  }
  LOCKSTEP_FN Real strength() const {
    const Real moves = gains_ + losses_;
    return select(moves > 0.0, 100.0 * (gains_ / moves), 50.0);
  }

  Real period_;
  Real kept_;
  Real share_;
  Previous<Real> previous_;
  Real gains_ = 0.0;
  Real losses_ = 0.0;
  Real seen_ = 0.0;
  bool warming_ = true;
  bool recovers_;
};

}  // namespace lockstep
