#pragma once

#include "data/formats/reading.hpp"
#include "strategy/candle.hpp"

namespace lockstep {

/// Open, high and low move in proportion to the close. The volume stays.
Candle adjusted_to(const Candle& candle, double adjusted_close);

/// Watches how a file's closes and its adjusted closes part, as they do at splits and dividends.
class AdjustedCloses {
 public:
  void see(double close, double adjusted_close);
  /// Warns if they part and are not used, or if they are asked for and missing.
  void report(Reading& reading) const;

 private:
  // Of the adjusted close to the close. Both are 0 until one is seen.
  double least_ratio_ = 0;
  double greatest_ratio_ = 0;
};

}  // namespace lockstep
