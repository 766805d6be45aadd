// A backtest's CSV files. Numbers read back to the same double, and an undefined one is empty.
#pragma once

#include <iosfwd>

#include "backtest/report/analysis/analysis.hpp"

namespace lockstep {

void write_trades_csv(std::ostream& out, const Analysis& analysis);

/// The names of the columns of write_traces_csv(), which end with the strategy's traces.
std::vector<std::string> traces_header(const StrategyModule& strategy);
/// One row for each candle of each pair. `analysis` must have its traces.
void write_traces_csv(std::ostream& out, const Analysis& analysis);

}  // namespace lockstep
