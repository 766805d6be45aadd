#pragma once

#include "strategy/lanes.hpp"

namespace lockstep {

/// A level that trails the price: below it while `rising`, else above. An undefined level is not
/// rising.
template <class Real>
struct Trend {
  Real level;
  Mask<Real> rising;
};

}  // namespace lockstep
