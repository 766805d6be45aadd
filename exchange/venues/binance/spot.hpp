#pragma once

#include "exchange/core/adapter.hpp"

namespace lockstep::binance {

/// The registry's entry for Binance Spot, whose market data needs no key.
const Adapter& adapter();

}  // namespace lockstep::binance
