#pragma once

#include <optional>
#include <string>

#include "strategy/candle.hpp"

namespace lockstep {

/// What is wrong with a candle from a file or a venue, if anything.
std::optional<std::string> candle_fault(const Candle& candle);

}  // namespace lockstep
