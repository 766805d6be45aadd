// Bid and ask candles, lined up with a market's rows.
#pragma once

#include <span>

#include "kernels/model/market.hpp"

namespace lockstep {

/// Over the closes that have both, as a fraction of the price. Throws an InputError when none has,
/// or when an ask lies under its bid.
double mean_spread(std::span<const Series> bids, std::span<const Series> asks);

/// Sets MarketExtras::sides. Returns how many candles lack a bid or an ask: those get both by
/// `spread`.
std::size_t attach_sides(Market& market, std::span<const Series> bids, std::span<const Series> asks,
                         double spread);

}  // namespace lockstep
