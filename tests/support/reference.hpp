#pragma once

#include <vector>

#include "support/markets.hpp"

namespace lockstep::test {

struct Expected {
  std::vector<Trade> trades;
  double final_equity = 0;
  double max_drawdown = 0;
};

/// A backtest of `ema_cross` by docs/fills.md, written the slow and obvious way. It shares no code
/// with the loop.
Expected reference_backtest(const Scenario& scenario);

}  // namespace lockstep::test
