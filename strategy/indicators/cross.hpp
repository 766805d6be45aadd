#pragma once

#include "strategy/lanes.hpp"

namespace lockstep {

template <class Real>
struct Crossed {
  Mask<Real> above;
  Mask<Real> below;
};

/// Tells whether `series` has crossed above or below `other` on this candle. Both must be defined
/// on this candle and on the one before.
template <class Real>
class Cross {
 public:
  LOCKSTEP_FN Crossed<Real> operator()(const Real& series, const Real& other) {
    const Real lead = series - other;
    const Real before = lead_;
    lead_ = lead;
    // Nearly always the lead has kept its sign, which one product shows.
    if (!any_lane(!(lead * before > 0.0))) [[likely]] {
      return {false, false};
    }
    return {lead > 0.0 && before <= 0.0, lead < 0.0 && before >= 0.0};
  }

 private:
  Real lead_ = undefined;
};

}  // namespace lockstep
