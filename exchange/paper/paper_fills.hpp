#pragma once

#include <array>
#include <cstdint>

#include "base/names.hpp"

namespace lockstep {

/// At the live bid and ask, or by the backtester's rules once a candle has closed.
LOCKSTEP_NAMED_ENUM(PaperFills, quotes, candle);

}  // namespace lockstep
