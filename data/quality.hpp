// Finds the gaps and the outliers in a series of candles, for `lockstep data show`.
#pragma once

#include <span>
#include <vector>

#include "strategy/candle.hpp"

namespace lockstep {

struct Hole {
  Millis from = 0;  ///< The open of the first candle that is missing.
  Millis to = 0;    ///< The open of the next candle that exists.
  std::size_t missing = 0;
};

struct Outlier {
  Millis time = 0;
  double move = 0;  ///< The candle's true range, as a fraction of the previous close.
  double times_usual = 0;
};

struct Quality {
  static constexpr std::size_t listed = 10;

  Quality(std::span<const Candle> candles, Millis timeframe);

  std::size_t holes = 0;
  std::size_t missing_candles = 0;
  std::vector<Hole> longest_holes;
  std::size_t outliers = 0;
  std::vector<Outlier> largest_outliers;
};

}  // namespace lockstep
