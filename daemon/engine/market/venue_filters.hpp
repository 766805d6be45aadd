#pragma once

#include "daemon/engine/broker_capabilities.hpp"
#include "daemon/engine/decisions/plans.hpp"
#include "daemon/engine/market/markets.hpp"
#include "daemon/engine/portfolio/portfolio.hpp"

namespace lockstep::engine {

/// Says which exits and stops the venue's steps, minimums and price bands would let in. A broker
/// that enforces no rules takes them all.
class VenueFilters {
 public:
  VenueFilters(const BrokerCapabilities& broker, const Markets& markets, const Portfolio& portfolio,
               const Plans& plans)
      : broker_(broker), markets_(markets), portfolio_(portfolio), plans_(plans) {}

  /// The plan's stop and target, rounded again because the tick may have changed.
  Levels levels_on_tick(int pair) const;
  /// As much of `quantity` as the venue takes in one market order, which may be none.
  Decimal sellable(int pair, const Decimal& quantity) const;
  /// As much of `quantity` as one stop can cover, which must meet the minimum at its own price.
  Decimal coverable(int pair, const Decimal& quantity) const;
  /// Whether the venue would take that stop, so that the one that rests may be given up for it.
  bool takes_stop(int pair, double stop, const Decimal& quantity) const;

 private:
  /// `largest` is the venue's limit on one order, or 0.
  Decimal within_one_order(int pair, const Decimal& quantity, double largest) const;

  const BrokerCapabilities& broker_;
  const Markets& markets_;
  const Portfolio& portfolio_;
  const Plans& plans_;
};

}  // namespace lockstep::engine
