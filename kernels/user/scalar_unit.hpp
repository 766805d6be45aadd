// The scalar variant of a user's strategy, which also carries its name, parameters and lists.
#pragma once

#include "kernels/cpu/portable.hpp"
#include "kernels/loop/make_module.hpp"
#include "kernels/user/contract.hpp"
#include "kernels/user/entry.hpp"

namespace lockstep_unit {
namespace {

/// Checks that the strategy compiles in lanes, so that the first backtest reports what a sweep
/// would refuse. It is never called, so it adds no code.
template <class S, class Real>
void type_check(S& strategy, lockstep::Setup<Real>& setup, const lockstep::Context& candle,
                lockstep::LongShortOrders<Real>& orders) {
  lockstep::construct<S>(&strategy, {}, setup);
  static_cast<void>(strategy.warmup());
  lockstep::call_strategy(strategy, candle, orders.position(), orders);
}

template <class Kind>
const lockstep::StrategyModule* describe() {
  using Scalar = typename Kind::template With<double>;
  if constexpr (keeps_contract<Scalar, double>()) {
    if constexpr (Kind::has_lanes) {
      using Real = lockstep::PortablePack;
      using S = typename Kind::template With<Real>;
      if constexpr (keeps_contract<S, Real>()) static_cast<void>(&type_check<S, Real>);
    }
    static constexpr lockstep::StrategyModule strategy = [] {
      lockstep::StrategyModule made = lockstep::make_module<Scalar>("");
      made.has_lanes = Kind::has_lanes;
      return made;
    }();
    return &strategy;
  }
  return nullptr;
}

template <class Level>
const lockstep::ModuleEntry* entry() {
  static_assert(NamesAStrategy<Level>,
                "LOCKSTEP_STRATEGY: end the file with one line LOCKSTEP_STRATEGY(YourStruct); "
                "outside any namespace");
  static lockstep::ModuleEntry made;
  if constexpr (NamesAStrategy<Level>) made.strategy = describe<KindAt<Level>>();
  return &made;
}

}  // namespace
}  // namespace lockstep_unit
