#pragma once

#include "strategy/indicators/detail/common.hpp"

namespace lockstep {

/// An RSI that rounds exactly as TA-Lib's does. Where a price repeats, the RSI repeats too but for
/// its last bit, which then decides whether it has risen. After an undefined input that follows a
/// defined one, it stays at 50.
template <class Real>
class RunningRsi {
 public:
  LOCKSTEP_FN explicit RunningRsi(const Real& period)
      : period_(whole_period(period)), kept_(period_ - 1.0), share_(1.0 / period_) {}

  LOCKSTEP_FN Real operator()(const Real& input) {
    const Real change = input - previous_(input);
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
};

}  // namespace lockstep
