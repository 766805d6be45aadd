#pragma once

#include <cstdint>

#include "strategy/candle.hpp"

namespace lockstep {

enum class ExitReason : std::uint8_t { signal, stop, target, end_of_data };

/// A closed round trip. Each time is the open of the candle in which the thing happened.
struct Trade {
  int pair = 0;
  Millis signal_time = 0;  ///< The candle at whose close the entry was asked for.
  Millis entry_time = 0;
  Millis exit_time = 0;
  double entry_price = 0;
  double exit_price = 0;
  double quantity = 0;
  double fees = 0;
  double profit = 0;  ///< After fees.
  ExitReason reason = ExitReason::signal;

  bool operator==(const Trade&) const = default;
};

}  // namespace lockstep
