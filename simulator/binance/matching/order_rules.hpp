// What is asked of an order before it reaches the matching engine: its form, and the symbol's
// filters.
#pragma once

#include <span>

#include "simulator/binance/account/params.hpp"

namespace lockstep::sim::binance {

// The filters that are the same for every symbol.
inline constexpr double most_quantity = 9e11;
inline constexpr double most_market_quantity = 9e10;
inline constexpr double most_value = 9e10;
inline constexpr double highest_price_multiple = 5;
inline constexpr double lowest_price_multiple = 0.2;
inline constexpr int most_open_orders = 200;
inline constexpr int most_open_stops = 5;

/// The legs of an OCO list: the one below the last price, then the one above.
using Legs = std::array<Order, 2>;

Order read_order(Params& params, int pair, const Symbol& symbol);
Legs read_legs(Params& params, int pair);

bool supports(const Symbol& symbol, OrderType type);

/// Throws an ApiError unless the symbol takes `orders` beside those that it has.
void check_filters(const Symbol& symbol, std::span<const Order> orders,
                   std::span<const Order> existing);

}  // namespace lockstep::sim::binance
