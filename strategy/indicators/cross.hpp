#pragma once

#include "strategy/lanes.hpp"

namespace lockstep {

template <class Real>
struct Crossed {
  Mask<Real> above;
  Mask<Real> below;
};

/// Tells when one series passes another. Both must be defined on this candle and the one before.
template <class Real>
class Cross {
 public:
  LOCKSTEP_FN Crossed<Real> operator()(const Real& series, const Real& other) {
    const Real lead = series - other;
    const Crossed<Real> crossed{lead > 0.0 && lead_ <= 0.0, lead < 0.0 && lead_ >= 0.0};
    lead_ = lead;
    return crossed;
  }

 private:
  Real lead_ = undefined;
};

}  // namespace lockstep
