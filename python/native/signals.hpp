#pragma once

#include "kernels/module.hpp"

namespace lockstep {

/// Obeys entries and exits that were worked out elsewhere, and that come as its columns.
const StrategyModule& signals_strategy();

}  // namespace lockstep
