#pragma once

#include <vector>

#include "backtest/report/analysis/overview.hpp"

namespace lockstep {

/// By pair, side, exit reason, entry tag, exit tag and month.
std::vector<Breakdown> breakdowns_of(const Analysis& analysis);

}  // namespace lockstep
