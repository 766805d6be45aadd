#pragma once

#include <optional>
#include <string>
#include <vector>

#include "daemon/engine/broker_capabilities.hpp"
#include "daemon/engine/decisions/plans.hpp"
#include "daemon/engine/market/markets.hpp"
#include "daemon/engine/market/venue_filters.hpp"
#include "daemon/engine/orders/order_table.hpp"
#include "daemon/engine/orders/refusals.hpp"
#include "daemon/engine/outbox.hpp"
#include "daemon/engine/portfolio/portfolio.hpp"
#include "daemon/engine/protection/protection.hpp"
#include "daemon/engine/reconciliation/account_sync.hpp"
#include "daemon/engine/reconciliation/reconciler.hpp"
#include "daemon/engine/risk/risk.hpp"

namespace lockstep::engine {

/// Says who carries out each position's stop, and raises an alert when a position has been without
/// one at the venue for longer than an order takes.
class ProtectionMonitor {
 public:
  ProtectionMonitor(const BrokerCapabilities& broker, Outbox& outbox, const Markets& markets,
                    const AccountSync& sync, const Portfolio& portfolio, const Plans& plans,
                    const Risk& risk, const VenueFilters& filters, const OrderTable& orders,
                    const Refusals& refusals, const Reconciler& reconciler)
      : broker_(broker),
        outbox_(outbox),
        markets_(markets),
        sync_(sync),
        portfolio_(portfolio),
        plans_(plans),
        risk_(risk),
        filters_(filters),
        orders_(orders),
        refusals_(refusals),
        reconciler_(reconciler),
        pairs_(markets.count()),
        near_liquidation_(markets.count()) {}

  Protection protection(int pair) const;
  /// Empty for a position whose stop rests whole at the venue, or that needs or can have none.
  std::string why_unprotected(int pair) const;
  /// Whether the position has been unprotected for long enough to raise the alert.
  bool is_alerted(int pair) const { return pairs_[pair].is_alerted; }
  int alerted_count() const;
  /// Empty unless a perpetual would be liquidated before it reaches its stop. Funding, an addition
  /// or, on cross margin, another position's loss can bring that about after the entry.
  std::string alert_of_liquidation(int pair) const;

  void on_clock(Millis now);

 private:
  void watch_stop(int pair, Millis now);
  void watch_liquidation(int pair);

  struct Exposure {
    std::optional<Millis> since;
    bool is_alerted = false;
  };

  const BrokerCapabilities& broker_;
  Outbox& outbox_;
  const Markets& markets_;
  const AccountSync& sync_;
  const Portfolio& portfolio_;
  const Plans& plans_;
  const Risk& risk_;
  const VenueFilters& filters_;
  const OrderTable& orders_;
  const Refusals& refusals_;
  const Reconciler& reconciler_;

  std::vector<Exposure> pairs_;
  std::vector<OrderId> near_liquidation_;  ///< [pair]: the latest position that had that alert.
};

}  // namespace lockstep::engine
