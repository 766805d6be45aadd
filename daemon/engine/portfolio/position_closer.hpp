#pragma once

#include "daemon/engine/decisions/plans.hpp"
#include "daemon/engine/market/markets.hpp"
#include "daemon/engine/market/venue_filters.hpp"
#include "daemon/engine/orders/order_table.hpp"
#include "daemon/engine/orders/refusals.hpp"
#include "daemon/engine/portfolio/portfolio.hpp"
#include "daemon/engine/protection/stops.hpp"
#include "daemon/engine/reconciliation/account_sync.hpp"
#include "daemon/engine/reconciliation/reconciler.hpp"

namespace lockstep::engine {

/// Decides when a position has ended, and tells every part that keeps something about it.
class PositionCloser {
 public:
  PositionCloser(const Markets& markets, const AccountSync& sync, Portfolio& portfolio,
                 Plans& plans, const VenueFilters& filters, const OrderTable& orders,
                 Refusals& refusals, Stops& stops, Reconciler& reconciler)
      : markets_(markets),
        sync_(sync),
        portfolio_(portfolio),
        plans_(plans),
        filters_(filters),
        orders_(orders),
        refusals_(refusals),
        stops_(stops),
        reconciler_(reconciler) {}

  /// Closes a position that has been sold, or that is to be sold and is too little for the venue.
  /// A partial exit that has nothing more to sell is ended here too.
  void close_if_done(int pair);
  /// Closes the position whatever is left of it, which becomes dust.
  void close(int pair);

 private:
  const Markets& markets_;
  const AccountSync& sync_;
  Portfolio& portfolio_;
  Plans& plans_;
  const VenueFilters& filters_;
  const OrderTable& orders_;
  Refusals& refusals_;
  Stops& stops_;
  Reconciler& reconciler_;
};

}  // namespace lockstep::engine
