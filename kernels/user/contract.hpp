// Finds the strategy that a user's file names, and checks at compile time that it has what Lockstep
// needs. Each message starts with a keyword, by which backtest/compiler/diagnostics/diagnosis.cpp
// finds the line of the user's file to show.
#pragma once

#include <array>
#include <concepts>
#include <type_traits>

#include "kernels/loop/traits.hpp"

// This is outside the namespace lockstep, whose names would hide the user's.
namespace lockstep_unit {

template <class Level>
concept NamesAStrategy = requires(Level level) { lockstep_strategy(level); };

template <class Level>
using KindAt = decltype(lockstep_strategy(Level{}));

template <class S>
concept HasName = !std::is_member_pointer_v<decltype(&S::name)> &&
                  requires { std::bool_constant<S::name[0] != '\0'>{}; };

template <std::size_t Count>
constexpr bool is_param_list(std::array<lockstep::Param, Count> /*copy*/) {
  return true;
}

template <class S>
concept HasUsableParams =
    !requires { &S::params; } || (!std::is_member_pointer_v<decltype(&S::params)> &&
                                  requires { std::bool_constant<is_param_list(S::params)>{}; });

template <class S, class Real>
concept HasWarmup = requires(const S strategy) {
  { strategy.warmup() } -> std::convertible_to<Real>;
};

template <class S, class Real>
concept Constructs = lockstep::constructs_from<S, Real> ||
                     lockstep::constructs_from<S, Real, lockstep::Setup<Real>&>;

/// Whether on_candle() takes its orders by value, which would lose them. A temporary shows it,
/// because a reference would refuse one.
template <class S, class Real>
concept CopiesOrders =
    requires(S strategy, const lockstep::Context& candle, const lockstep::Position<Real>& position,
             lockstep::LongShortOrders<Real> (*temporary)()) {
      strategy.on_candle(candle, position, temporary());
    };

/// Reports only the first check that fails, because each takes the earlier ones for granted.
template <class S, class Real>
consteval bool keeps_contract() {
  constexpr std::size_t largest_state = std::size_t{1} << 20U;
  constexpr bool no = sizeof(S) == 0;
  if constexpr (!HasName<S>) {
    static_assert(no,
                  "name: the strategy needs a name; give it the member "
                  "static constexpr const char* name = \"my_strategy\";");
  } else if constexpr (!HasUsableParams<S>) {
    static_assert(no,
                  "params: write the parameters as static constexpr std::array "
                  "params{int_param(...), float_param(...)};");
  } else if constexpr (std::is_same_v<Real, double> && !std::is_trivially_copyable_v<S>) {
    static_assert(no,
                  "heap: a strategy must be trivially copyable, because its bytes are saved "
                  "and restored, so it cannot hold heap state such as a vector, deque, map or "
                  "string; use Lag, Window or std::array");
  } else if constexpr (sizeof(S) > largest_state) {
    static_assert(no,
                  "LOCKSTEP_STRATEGY: the strategy is larger than 1 MiB, counting all lanes; "
                  "keep long series in a Window");
  } else if constexpr (!Constructs<S, Real>) {
    static_assert(no,
                  "params: the constructor must take one Real for each of params, in their "
                  "order, after a Setup<Real>& if it needs one");
  } else if constexpr (!HasWarmup<S, Real>) {
    static_assert(no,
                  "warmup: the strategy needs the member Real warmup() const, which returns "
                  "how many earlier candles it must see");
  } else if constexpr (!lockstep::TakesOrders<S, Real, lockstep::LongShortOrders<Real>> ||
                       CopiesOrders<S, Real>) {
    static_assert(no,
                  "on_candle: the strategy needs the member void on_candle(const Context& "
                  "candle, const Position<Real>& position, Orders<Real>& orders)");
  } else {
    return true;
  }
  return false;
}

}  // namespace lockstep_unit
