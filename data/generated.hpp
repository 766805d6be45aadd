#pragma once

#include <cstddef>
#include <cstdint>

#include "data/dataset.hpp"

namespace lockstep {

inline constexpr Millis generated_timeframe = 5 * millis_per_minute;

/// Generates DEMO/USDT from 2024-01-01: a random walk whose trend and volatility wander.
/// A seed gives the same market on every machine.
Dataset generate_market(std::uint64_t seed, std::size_t candles,
                        Millis timeframe = generated_timeframe);

}  // namespace lockstep
