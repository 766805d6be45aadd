#pragma once

#include <cstdint>

#include "strategy/candle.hpp"

namespace lockstep {

enum class ExitReason : std::uint8_t { signal, stop, target, end_of_data, closeout };

/// A closed round trip. Each time is the open of the candle in which the thing happened. With
/// additions and partial exits, prices are weighted averages and the exit is the last one.
struct Trade {
  int pair = 0;
  Millis signal_time = 0;  ///< The candle at whose close the entry was asked for.
  Millis entry_time = 0;
  Millis exit_time = 0;
  double entry_price = 0;
  double exit_price = 0;
  double quantity = 0;
  double fees = 0;    ///< Holding cost included.
  double profit = 0;  ///< After fees.
  ExitReason reason = ExitReason::signal;
  double side = 1;     ///< -1 for a short.
  int entry_tag = -1;  ///< A place among the strategy's tags, or -1.
  int exit_tag = -1;
  double risk = 0;  ///< What the way to the first stop would have cost. 0 when it had none.
  /// Where in its last candle it left: 0 at the open and 1 inside, and with finer candles 2 at the
  /// open of the second, 3 inside that, and so on. Only a backtest knows it.
  int exit_step = 0;

  bool operator==(const Trade&) const = default;
};

}  // namespace lockstep
