#pragma once

#include "data/formats/reading.hpp"
#include "strategy/candle.hpp"

namespace lockstep {

/// Scales a candle's prices so that it closes at `adjusted_close`. The volume is unchanged.
Candle adjusted_to(const Candle& candle, double adjusted_close);

/// Tracks how far a file's closes and adjusted closes diverge, as they do at splits and dividends.
class AdjustedCloses {
 public:
  void see(double close, double adjusted_close);
  /// Warns if they diverge and --adjusted is not given, or if it is given and there are none.
  void report(Reading& reading) const;

 private:
  // The extremes of the adjusted close divided by the close. Both are 0 until a row has one.
  double least_ratio_ = 0;
  double greatest_ratio_ = 0;
};

}  // namespace lockstep
