#pragma once

#include "daemon/engine/broker_capabilities.hpp"
#include "daemon/engine/decisions/plans.hpp"
#include "daemon/engine/market/markets.hpp"
#include "daemon/engine/orders/converger.hpp"
#include "daemon/engine/orders/order_table.hpp"
#include "daemon/engine/orders/refusals.hpp"
#include "daemon/engine/portfolio/fill_booker.hpp"
#include "daemon/engine/portfolio/portfolio.hpp"
#include "daemon/engine/protection/stops.hpp"

namespace lockstep::engine {

/// Takes in what the broker reports about orders, and converges the pair afterwards. Each handler
/// throws std::logic_error for a report that cannot be true.
class OrderReports {
 public:
  OrderReports(const BrokerCapabilities& broker, const Markets& markets, const Portfolio& portfolio,
               Plans& plans, OrderTable& orders, Refusals& refusals, Stops& stops,
               FillBooker& booker, Converger& converger)
      : broker_(broker),
        markets_(markets),
        portfolio_(portfolio),
        plans_(plans),
        orders_(orders),
        refusals_(refusals),
        stops_(stops),
        booker_(booker),
        converger_(converger) {}

  void handle(const OrderAccepted& report);
  void handle(const OrderCancelled& report);
  void handle(const OrderRejected& report);
  void handle(const OrderUnknown& report);
  void handle(const CancelRefused& report);
  void handle(const Fill& fill);
  void handle(const VenueExit& exit);

 private:
  void end_entry(int pair, bool may_try_again);

  const BrokerCapabilities& broker_;
  const Markets& markets_;
  const Portfolio& portfolio_;
  Plans& plans_;
  OrderTable& orders_;
  Refusals& refusals_;
  Stops& stops_;
  FillBooker& booker_;
  Converger& converger_;
};

}  // namespace lockstep::engine
