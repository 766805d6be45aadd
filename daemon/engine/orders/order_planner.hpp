#pragma once

#include "daemon/engine/broker_capabilities.hpp"
#include "daemon/engine/control/control_store.hpp"
#include "daemon/engine/decisions/plans.hpp"
#include "daemon/engine/market/markets.hpp"
#include "daemon/engine/market/venue_filters.hpp"
#include "daemon/engine/orders/order_table.hpp"
#include "daemon/engine/orders/refusals.hpp"
#include "daemon/engine/portfolio/portfolio.hpp"
#include "daemon/engine/protection/stops.hpp"
#include "daemon/engine/reconciliation/reconciler.hpp"
#include "daemon/engine/reconciliation/unread_history.hpp"

namespace lockstep::engine {

/// Compares a pair's working orders with its plan, and sends the next request that brings them
/// closer. New entries are not its job, because they wait for a quote: see Entries.
class OrderPlanner {
 public:
  OrderPlanner(const BrokerCapabilities& broker, const Markets& markets, const Portfolio& portfolio,
               const Plans& plans, const ControlStore& controls, const VenueFilters& filters,
               OrderTable& orders, const Refusals& refusals, Stops& stops,
               const Reconciler& reconciler, UnreadHistory& unread)
      : broker_(broker),
        markets_(markets),
        portfolio_(portfolio),
        plans_(plans),
        controls_(controls),
        filters_(filters),
        orders_(orders),
        refusals_(refusals),
        stops_(stops),
        reconciler_(reconciler),
        unread_(unread) {}

  /// Cancels an entry order that the plan has dropped.
  void update_entry(int pair);
  /// Decides how much of the position to keep, has the levels rest on that, and sells the rest.
  void update_exits(int pair);
  /// Tells the broker if a position that is to be closed only waits for the venue's history.
  void hurry_history(int pair);
  /// Sends a stop again of which the venue shows no trace.
  void resend(const StopNotFound& lost);

 private:
  bool exits_must_wait(int pair) const;
  void put_exit_first(int pair);
  Decimal quantity_to_keep(int pair, const Decimal& present) const;

  const BrokerCapabilities& broker_;
  const Markets& markets_;
  const Portfolio& portfolio_;
  const Plans& plans_;
  const ControlStore& controls_;
  const VenueFilters& filters_;
  OrderTable& orders_;
  const Refusals& refusals_;
  Stops& stops_;
  const Reconciler& reconciler_;
  UnreadHistory& unread_;
};

}  // namespace lockstep::engine
