#pragma once

#include <iosfwd>

#include "daemon/journal/reader.hpp"

namespace lockstep {

/// The closed trades, in the columns of a backtest's.
void write_trades_csv(std::ostream& out, JournalReader& journal);

}  // namespace lockstep
