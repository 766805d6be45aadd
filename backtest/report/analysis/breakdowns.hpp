// The tables of a report that group its trades.
#pragma once

#include <vector>

#include "backtest/report/analysis/overview.hpp"

namespace lockstep {

/// Groups the trades by pair, side, exit reason, entry tag, exit tag and month.
std::vector<Breakdown> breakdowns_of(const Analysis& analysis);

}  // namespace lockstep
