// Whether some candles are enough to warm a strategy up, found by trying it on them.
#pragma once

#include <cstdint>
#include <vector>

#include "backtest/settings.hpp"
#include "kernels/model/market.hpp"

namespace lockstep {

/// Where what came before those candles still shows at their end.
enum class Dependence : std::uint8_t { none, in_state, in_decisions };

struct WarmUpTrial {
  std::size_t candles = 0;
  Dependence dependence = Dependence::none;
};

/// [pair]. Each pair's candles are replayed after two made-up pasts, one far higher and one far
/// lower. The strategy has forgotten them if it ends in the same state to nine digits, and if in
/// the last quarter it asks for what it does with no past at all.
std::vector<WarmUpTrial> try_warm_up(const StrategyChoice& strategy, const AccountSettings& terms,
                                     const Market& past);

}  // namespace lockstep
