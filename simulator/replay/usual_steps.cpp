#include "simulator/replay/usual_steps.hpp"

#include <algorithm>
#include <limits>

#include "data/pair.hpp"

namespace lockstep {
namespace {

/// The largest power of ten from 1e-8 to 1 that is not above `size`.
Step power_of_ten_below(double size) {
  Step step{1, 1};
  while (step.size() > size && step.scale < 1e8) step.scale *= 10;
  return step;
}

double usual_min_value(std::string_view quote) {
  if (quote == "BTC") return 0.0001;
  if (quote == "ETH") return 0.001;
  return quote == "BNB" ? 0.01 : 5;
}

}  // namespace

Instrument with_usual_steps(const Market& market, int pair) {
  double lowest = std::numeric_limits<double>::max();
  for (std::size_t row = 0; row < market.rows(); ++row) {
    if (const Candle& candle = market.row(row)[pair]; exists(candle)) {
      lowest = std::min(lowest, candle.low);
    }
  }
  const double min_value = usual_min_value(quote_asset(market.pairs()[pair]));
  Instrument instrument = market.instruments()[pair];
  // A price gets six digits, and the smallest order at least ten steps.
  if (instrument.tick.units == 0) instrument.tick = power_of_ten_below(lowest / 1e5);
  if (instrument.lot.units == 0) instrument.lot = power_of_ten_below(min_value / 10 / lowest);
  if (instrument.min_quantity == 0) instrument.min_quantity = instrument.lot.size();
  if (instrument.min_value == 0) instrument.min_value = min_value;
  return instrument;
}

Instrument with_whole_units(const Market& market, int pair) {
  const Step& given = market.instruments()[pair].lot;
  const Step lot = given.units > 0 ? given : Step{1, 1};
  return {.tick = with_usual_steps(market, pair).tick, .lot = lot, .min_quantity = lot.size()};
}

}  // namespace lockstep
