// A simulated account's books in the words of OANDA v20.
#pragma once

#include "simulator/oanda/matching_engine.hpp"

namespace lockstep::oanda {

Json summary_json(const MatchingEngine& books);
Json trade_json(const MatchingEngine& books, MatchingEngine::Id id);
Json trades_json(const MatchingEngine& books);
Json positions_json(const MatchingEngine& books);
/// Of a transaction that made an order.
Json order_json(const MatchingEngine& books, MatchingEngine::Id id);
Json pending_json(const MatchingEngine& books);

/// The reply to a request whose transactions began with `first`. Its keys begin with `side`, if
/// there is one, as those of a position's closing do.
Json receipt_json(const MatchingEngine& books, MatchingEngine::Id first,
                  const std::string& side = {});

}  // namespace lockstep::oanda
