// Finds the sales that someone made by hand while the daemon's coins had no order resting on them.
#pragma once

#include "exchange/venues/binance/history/past_orders.hpp"

namespace lockstep::binance {

/// The sales between two order ids. `accepted` is what earlier sales had taken from the position.
UnmarkedSale sales_between(const PastOrders& past, std::int64_t after, std::int64_t before,
                           const Decimal& accepted = {});

/// The sales that a later stop or target of the daemon's has taken into account.
UnmarkedSale settled_sales(const PastOrders& past);

/// The sales that no later order of the daemon's has taken into account.
std::optional<UnmarkedSale> unsettled_sales(const PastOrders& past);

}  // namespace lockstep::binance
