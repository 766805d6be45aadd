#pragma once

#include "kernels/model/market.hpp"

namespace lockstep {

/// The pair's instrument, in which each filter that is 0 is what a venue would set at its prices.
Instrument with_usual_steps(const Market& market, int pair);

/// The pair's instrument at a broker of currencies, whose least order is one unit.
Instrument with_whole_units(const Market& market, int pair);

}  // namespace lockstep
