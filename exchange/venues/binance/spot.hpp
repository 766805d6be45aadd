#pragma once

#include "exchange/core/adapter.hpp"

namespace lockstep::binance {

/// Binance Spot. Its market data needs no key.
const Adapter& adapter();

}  // namespace lockstep::binance
