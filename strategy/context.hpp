#pragma once

#include "strategy/candle.hpp"
#include "strategy/lanes.hpp"
#include "strategy/names.hpp"

namespace lockstep {

/// The candle that has just closed, and what else is known at that moment.
class Context : public Candle {
 public:
  LOCKSTEP_FN Context(const Candle& candle, Millis timeframe, const Candle* others = nullptr,
                      const double* columns = nullptr, Millis next_open = INT64_MAX)
      : Candle(candle),
        timeframe_(timeframe),
        next_open_(next_open),
        others_(others),
        columns_(columns) {}

  LOCKSTEP_FN Millis timeframe() const { return timeframe_; }
  LOCKSTEP_FN Millis close_time() const { return close_of(time, timeframe_, next_open_); }

  /// That pair's latest closed candle. Its prices are undefined before it has one.
  LOCKSTEP_FN const Candle& other(OtherPair pair) const { return others_[pair.index]; }
  /// The latest value stamped before the close, or undefined.
  LOCKSTEP_FN double column(Column name) const { return columns_[name.index]; }

 private:
  Millis timeframe_;
  Millis next_open_;
  const Candle* others_;
  const double* columns_;
};

// All in UTC.
LOCKSTEP_FN double minute_of_day(Millis time) {
  const Millis whole = time % millis_per_day / millis_per_minute;
  return static_cast<double>(whole);
}
LOCKSTEP_FN double hour_of_day(Millis time) {
  const Millis whole = time % millis_per_day / millis_per_hour;
  return static_cast<double>(whole);
}
/// 0 is Monday.
LOCKSTEP_FN double day_of_week(Millis time) {
  const Millis whole = (time / millis_per_day + 3) % 7;
  return static_cast<double>(whole);
}

}  // namespace lockstep
