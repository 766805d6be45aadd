// Tests whether some candles are enough to warm a strategy up, by running it on them.
#pragma once

#include <cstdint>
#include <vector>

#include "backtest/settings.hpp"
#include "kernels/model/market.hpp"

namespace lockstep {

/// Where the history before the warm-up still affects the strategy at the warm-up's end.
enum class Dependence : std::uint8_t { none, in_state, in_decisions };

struct WarmUpTrial {
  std::size_t candles = 0;
  Dependence dependence = Dependence::none;
};

/// Returns a trial for each pair. The pair's candles are replayed after two made-up pasts, one far
/// higher and one far lower. The strategy has forgotten those pasts if both replays end in the same
/// state to nine digits, and in the last quarter decide as a replay with no past does.
std::vector<WarmUpTrial> try_warm_up(const StrategyChoice& strategy, const AccountSettings& terms,
                                     const Market& past);

}  // namespace lockstep
