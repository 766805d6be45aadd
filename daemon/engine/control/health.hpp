#pragma once

#include <string>
#include <vector>

#include "daemon/engine/broker_capabilities.hpp"
#include "daemon/engine/control/control_store.hpp"
#include "daemon/engine/decisions/plans.hpp"
#include "daemon/engine/decisions/strategy_runner.hpp"
#include "daemon/engine/market/markets.hpp"
#include "daemon/engine/market/venue_filters.hpp"
#include "daemon/engine/orders/order_table.hpp"
#include "daemon/engine/orders/refusals.hpp"
#include "daemon/engine/portfolio/portfolio.hpp"
#include "daemon/engine/protection/protection_monitor.hpp"
#include "daemon/engine/protection/stops.hpp"
#include "daemon/engine/risk/entry_gate.hpp"

namespace lockstep::engine {

/// Puts into words what an operator should look into. It changes nothing. Engine's methods of the
/// same names say what each list is for.
class Health {
 public:
  Health(const BrokerCapabilities& broker, const Markets& markets, const Portfolio& portfolio,
         const Plans& plans, const ControlStore& controls, const StrategyRunner& strategy,
         const VenueFilters& filters, const OrderTable& orders, const Refusals& refusals,
         const Stops& stops, const EntryGate& gate, const ProtectionMonitor& monitor)
      : broker_(broker),
        markets_(markets),
        portfolio_(portfolio),
        plans_(plans),
        controls_(controls),
        strategy_(strategy),
        filters_(filters),
        orders_(orders),
        refusals_(refusals),
        stops_(stops),
        gate_(gate),
        monitor_(monitor) {}

  std::vector<std::string> alerts() const;
  std::vector<std::string> faults() const;
  std::vector<std::string> loose_ends() const;

 private:
  std::vector<std::string> alerts_of_position(int pair) const;
  std::string alert_of_protection(int pair) const;
  std::string alert_of_stuck_stop(int pair) const;

  const BrokerCapabilities& broker_;
  const Markets& markets_;
  const Portfolio& portfolio_;
  const Plans& plans_;
  const ControlStore& controls_;
  const StrategyRunner& strategy_;
  const VenueFilters& filters_;
  const OrderTable& orders_;
  const Refusals& refusals_;
  const Stops& stops_;
  const EntryGate& gate_;
  const ProtectionMonitor& monitor_;
};

}  // namespace lockstep::engine
