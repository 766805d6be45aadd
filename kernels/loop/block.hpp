// Builds a strategy for a block of parameter sets, one set in each lane of `Real`.
#pragma once

#include <new>
#include <utility>

#include "kernels/loop/series.hpp"
#include "kernels/module.hpp"

namespace lockstep::inline backtester {

/// Loads one parameter of each set into its lane. Spare lanes repeat the last set.
template <class Real>
LOCKSTEP_FN Real gather_param(const Block& block, std::size_t param, std::size_t params) {
  Real value = 0.0;
  for (int index = 0; index < lane_count<Real>; ++index) {
    const int set = index < block.sets ? index : block.sets - 1;
    set_lane(value, index, block.params[set * params + param]);
  }
  return value;
}

template <class S, class Real, std::size_t... Index>
LOCKSTEP_FN void construct(void* place, [[maybe_unused]] const Block& block, Setup<Real>& setup,
                           std::index_sequence<Index...> /*params*/) {
  if constexpr (constructs_from<S, Real, Setup<Real>&>) {
    new (place) S(setup, gather_param<Real>(block, Index, sizeof...(Index))...);
  } else {
    new (place) S(gather_param<Real>(block, Index, sizeof...(Index))...);
  }
}

/// This is not inlined, because a constructor runs once and is the larger part of a strategy's
/// code.
template <class S, class Real>
LOCKSTEP_OUT_OF_LINE void construct(void* place, const Block& block, Setup<Real>& setup) {
  construct<S>(place, block, setup, std::make_index_sequence<params_count<S>>{});
}

/// Returns a copy of the strategy whose address is never taken, so that it can stay in registers.
template <class S, class Real>
LOCKSTEP_FN S make_strategy(const Block& block, Setup<Real>& setup) {
  alignas(S) unsigned char bytes[sizeof(S)];  // NOLINT(modernize-avoid-c-arrays): see pack.hpp
  construct<S>(bytes, block, setup);
  return *__builtin_launder(reinterpret_cast<const S*>(bytes));
}

/// On a CPU, only a kernel with several lanes is given the values of its series.
template <class S, class Real>
inline constexpr bool shares_series = lists_series<S> && lane_count<Real> > 1;

/// Tells `setup` which series need no windows of their own.
template <class S, class Real>
LOCKSTEP_FN void note_given_series(const Block& block, Setup<Real>& setup) {
  Setup<Real> measure(setup.timeframe());
  S strategy = make_strategy<S>(block, measure);
  ListedNumbers listed;
  for_each_series(strategy, listed);
  setup.set_given_series(listed.bits);
}

/// Measures how many window slots one pair's strategy takes, by building it with no arena.
template <class S, class Real>
LOCKSTEP_FN std::size_t window_slots(const Block& block, Millis timeframe) {
  Setup<Real> setup(timeframe, nullptr, block.windows);
  if constexpr (lists_series<S>) {
    if (shares_series<S, Real> || block.series_are_given) note_given_series<S>(block, setup);
  }
  make_strategy<S>(block, setup);
  return setup.taken();
}

}  // namespace lockstep::inline backtester
