#pragma once

#include "exchange/core/adapter.hpp"

namespace lockstep::oanda {

/// OANDA v20's market data.
const Adapter& adapter();

}  // namespace lockstep::oanda
