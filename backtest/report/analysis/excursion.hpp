// Figures of a single trade, beyond its profit. See docs/reports.md.
#pragma once

#include "kernels/model/market.hpp"

namespace lockstep {

/// How far the price went for and against a trade, as fractions of its entry price, neither under
/// 0. A price that may or may not have come while the trade was open counts only if it is adverse.
struct Excursion {
  double favourable = 0;
  double adverse = 0;
};

Excursion excursion_of(const Trade& trade, const Market& market);

/// The profit over the initial risk. Undefined for a trade that had no stop at its entry.
double r_multiple(const Trade& trade);

}  // namespace lockstep
