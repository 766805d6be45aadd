// Bid and ask candles, lined up with a market's rows.
#pragma once

#include <span>

#include "kernels/model/market.hpp"

namespace lockstep {

/// Returns the mean spread, as a fraction of the price, over the closes that have both a bid and an
/// ask. Throws an InputError when none has, or when an ask lies under its bid.
double mean_spread(std::span<const Series> bids, std::span<const Series> asks);

/// Sets MarketExtras::sides. A candle that lacks a bid or an ask gets both from its own prices and
/// `spread`. Returns how many such candles there are.
std::size_t attach_sides(Market& market, std::span<const Series> bids, std::span<const Series> asks,
                         double spread);

}  // namespace lockstep
