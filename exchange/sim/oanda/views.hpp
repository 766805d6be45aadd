// A simulated account's books in the words of OANDA v20.
#pragma once

#include "exchange/sim/oanda/books.hpp"

namespace lockstep::oanda {

Json summary_json(const Books& books);
Json trade_json(const Books& books, Books::Id id);
Json trades_json(const Books& books);
Json positions_json(const Books& books);
/// Of a transaction that made an order.
Json order_json(const Books& books, Books::Id id);
Json pending_json(const Books& books);

/// The reply to a request whose transactions began with `first`. Its keys begin with `side`, if
/// there is one, as those of a position's closing do.
Json receipt_json(const Books& books, Books::Id first, const std::string& side = {});

}  // namespace lockstep::oanda
