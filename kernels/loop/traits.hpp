// Reads a strategy's lists and abilities from its type. `S` is the strategy with `Real` filled in.
#pragma once

#include <array>
#include <type_traits>
#include <utility>

#include "strategy/context.hpp"
#include "strategy/orders.hpp"
#include "strategy/param.hpp"
#include "strategy/setup.hpp"

namespace lockstep::inline backtester {

// A list that a strategy leaves out is empty.
#define LOCKSTEP_OPTIONAL_LIST(list, Element, member) \
  template <class S>                                  \
  inline constexpr auto list##_of = [] {              \
    if constexpr (requires { S::list; }) {            \
      return S::member;                               \
    } else {                                          \
      return std::array<Element, 0>{};                \
    }                                                 \
  }();                                                \
  template <class S>                                  \
  inline constexpr std::size_t list##_count = list##_of<S>.size();
LOCKSTEP_OPTIONAL_LIST(params, Param, params)
LOCKSTEP_OPTIONAL_LIST(tags, const char*, tags.all)
LOCKSTEP_OPTIONAL_LIST(traces, const char*, traces.all)
LOCKSTEP_OPTIONAL_LIST(other_pairs, const char*, other_pairs.all)
LOCKSTEP_OPTIONAL_LIST(columns, const char*, columns.all)
#undef LOCKSTEP_OPTIONAL_LIST

template <class S, class Real, class SomeOrders>
concept TakesOrders =
    requires(S strategy, const Context& candle, const Position<Real>& position,
             SomeOrders& orders) { strategy.on_candle(candle, position, orders); };

template <class S, class Real>
inline constexpr bool goes_short = !TakesOrders<S, Real, Orders<Real>>;

template <class Real, std::size_t>
using OneParam = const Real&;

/// Whether the constructor takes `First`, and then one Real for each parameter.
template <class S, class Real, class... First>
inline constexpr bool constructs_from = []<std::size_t... Index>(std::index_sequence<Index...>) {
  return requires(First... first, OneParam<Real, Index>... params) { new S(first..., params...); };
}(std::make_index_sequence<params_count<S>>{});

}  // namespace lockstep::inline backtester
