#pragma once

#include "exchange/adapter.hpp"

namespace lockstep::binance {

/// Binance Spot. Its market data needs no key.
const Adapter& adapter();

}  // namespace lockstep::binance
