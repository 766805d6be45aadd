// Everything that a strategy needs. See docs/strategies.md.
#pragma once

#include <array>

#include "strategy/context.hpp"
#include "strategy/exits/roi.hpp"
#include "strategy/exits/stops.hpp"
#include "strategy/exits/timers.hpp"
#include "strategy/indicators.hpp"
#include "strategy/math.hpp"
#include "strategy/names.hpp"
#include "strategy/orders.hpp"
#include "strategy/param.hpp"
#include "strategy/setup.hpp"

namespace lockstep {

/// A strategy that is written with plain doubles.
template <class Plain>
struct PlainStrategy {
  static constexpr bool has_lanes = false;
  template <class Real>
  using With = Plain;
};

/// A strategy that is a template on its number type.
template <template <class> class Template>
struct LaneStrategy {
  static constexpr bool has_lanes = true;
  template <class Real>
  using With = Template<Real>;
};

template <class Plain>
PlainStrategy<Plain> strategy_kind();
template <template <class> class Template>
LaneStrategy<Template> strategy_kind();

}  // namespace lockstep

/// Ends a strategy's file, outside any namespace, and names the struct or template to run.
#define LOCKSTEP_STRATEGY(Name) using LockstepStrategy = decltype(::lockstep::strategy_kind<Name>())
