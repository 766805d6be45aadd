#pragma once

#include "daemon/engine/broker_capabilities.hpp"
#include "daemon/engine/decisions/plans.hpp"
#include "daemon/engine/market/markets.hpp"
#include "daemon/engine/market/venue_filters.hpp"
#include "daemon/engine/portfolio/portfolio.hpp"
#include "daemon/epochs/settings.hpp"
#include "exchange/core/order_mark.hpp"

namespace lockstep::engine {

/// Fills in a new order from the pair's plan and position: its client id, side, tag and stop.
class OrderDrafter {
 public:
  OrderDrafter(const Settings& settings, const OrderMark& mark, const BrokerCapabilities& broker,
               const Markets& markets, const Portfolio& portfolio, const Plans& plans,
               const VenueFilters& filters)
      : settings_(settings),
        mark_(mark),
        broker_(broker),
        markets_(markets),
        portfolio_(portfolio),
        plans_(plans),
        filters_(filters) {}

  Order draft(OrderId id, int pair, OrderRole role, const Decimal& quantity,
              const Decimal& price) const;

 private:
  const Settings& settings_;
  const OrderMark& mark_;
  const BrokerCapabilities& broker_;
  const Markets& markets_;
  const Portfolio& portfolio_;
  const Plans& plans_;
  const VenueFilters& filters_;
};

}  // namespace lockstep::engine
