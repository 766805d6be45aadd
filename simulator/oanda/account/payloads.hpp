// A simulated account's state in the words of OANDA v20.
#pragma once

#include "simulator/oanda/matching/matching_engine.hpp"

namespace lockstep::sim::oanda {

Json summary_json(const MatchingEngine& engine);
Json trade_json(const MatchingEngine& engine, MatchingEngine::Id id);
Json trades_json(const MatchingEngine& engine);
Json positions_json(const MatchingEngine& engine);
/// `id` is that of a transaction that made an order.
Json order_json(const MatchingEngine& engine, MatchingEngine::Id id);
Json pending_json(const MatchingEngine& engine);

/// The reply to a request whose transactions began with `first`. Its keys begin with `side`, if
/// there is one, as those of a position's closing do.
Json receipt_json(const MatchingEngine& engine, MatchingEngine::Id first,
                  const std::string& side = {});

}  // namespace lockstep::sim::oanda
