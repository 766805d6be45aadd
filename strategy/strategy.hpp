// Everything that a strategy needs, and the contract that it must meet. See docs/strategies.md.
#pragma once

#include <array>
#include <concepts>
#include <cstddef>
#include <type_traits>

#include "strategy/candle.hpp"
#include "strategy/indicators/cross.hpp"
#include "strategy/indicators/ema.hpp"
#include "strategy/lanes.hpp"
#include "strategy/orders.hpp"
#include "strategy/param.hpp"
#include "strategy/position.hpp"

namespace lockstep {

/// A strategy is a struct templated on its number type, with one instance a pair. Its constructor
/// takes one Real for each of `params`, in that order. It must be trivially copyable, because the
/// daemon checkpoints its bytes and the GPU holds it in registers.
template <template <class> class S>
concept Strategy = std::is_trivially_copyable_v<S<double>> &&
                   requires(S<double> strategy, const Candle& candle,
                            const Position<double>& position, Orders<double>& orders) {
                     { S<double>::name } -> std::convertible_to<const char*>;
                     { S<double>::params[0] } -> std::convertible_to<Param>;
                     { strategy.warmup() } -> std::convertible_to<double>;
                     strategy.on_candle(candle, position, orders);
                   };

template <template <class> class S>
inline constexpr std::size_t param_count = S<double>::params.size();

}  // namespace lockstep
