#pragma once

#include <optional>
#include <string>

#include "strategy/candle.hpp"

namespace lockstep {

// Wide enough for any market, and narrow enough that no amount made from a price overflows.
inline constexpr double least_price = 1e-18;
inline constexpr double most_price = 1e18;

constexpr bool is_price(double value) { return value >= least_price && value <= most_price; }

/// What is wrong with a candle from a file or a venue, if anything.
std::optional<std::string> candle_fault(const Candle& candle);

}  // namespace lockstep
