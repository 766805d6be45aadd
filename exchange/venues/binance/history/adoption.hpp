// Turns the stray orders of a history into postings, by which the engine adopts them.
#pragma once

#include <functional>
#include <vector>

#include "exchange/venues/binance/history/past_orders.hpp"

namespace lockstep::binance {

/// An order whose trades must be read, and added to its report, before adopt() can be called.
PastOrder* lacking_trades(const PastOrders& past);

using MakeFill = std::function<Fill(OrderId, const TradeReport&)>;

/// Tells of the strays and the tracked orders, in the order of their fills. Gives nothing if the
/// order tracker can tell all that there is. Drops the strays of an earlier journal's position that
/// has closed.
std::vector<Posting> adopt(PastOrders& past, const MakeFill& make_fill);

}  // namespace lockstep::binance
