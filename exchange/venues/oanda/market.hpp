#pragma once

#include "exchange/core/adapter.hpp"

namespace lockstep::oanda {

/// The registry's entry for OANDA v20.
const Adapter& adapter();

}  // namespace lockstep::oanda
