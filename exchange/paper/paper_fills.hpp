#pragma once

#include <array>
#include <cstdint>

#include "base/names.hpp"

namespace lockstep {

/// At the live bid and ask, or by the backtester's rules once a candle has closed.
enum class PaperFills : std::uint8_t { quotes, candle };

template <>
inline constexpr std::array enum_names<PaperFills>{"quotes", "candle"};

}  // namespace lockstep
