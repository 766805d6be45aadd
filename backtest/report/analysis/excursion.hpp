// What can be said of one trade beyond its profit. See docs/reports.md.
#pragma once

#include "kernels/model/market.hpp"

namespace lockstep {

/// How far the price went for and against a trade, as fractions of its entry price, neither under
/// 0. A price that may have come while it was open counts only if it is adverse.
struct Excursion {
  double favourable = 0;
  double adverse = 0;
};

Excursion excursion_of(const Trade& trade, const Market& market);

/// Undefined for a trade that had no stop at its entry.
double r_multiple(const Trade& trade);

}  // namespace lockstep
