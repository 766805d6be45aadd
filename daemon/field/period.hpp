// Which candles the field trades. That follows from the journal and the configuration alone, so a
// restart finds the same period.
#pragma once

#include "daemon/config/config.hpp"
#include "daemon/journal/reader.hpp"

namespace lockstep {

struct FieldPeriod {
  Millis warm_from = 0;  ///< The candles from here to `since` only warm the sets up.
  Millis since = 0;

  bool operator==(const FieldPeriod&) const = default;
};

/// The field trades at most this many strides. Then its start moves on by one.
inline constexpr Millis field_strides = 3;

/// The length of a stride, which is a whole number of candles.
Millis field_stride(const Config& config, Millis timeframe);

/// The period of a field that has reached `end`.
FieldPeriod field_period(JournalReader& journal, const Epoch& epoch, Millis stride, Millis end);

}  // namespace lockstep
