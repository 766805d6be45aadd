#pragma once

#include "daemon/engine/broker_capabilities.hpp"
#include "daemon/engine/decisions/plans.hpp"
#include "daemon/engine/market/markets.hpp"
#include "daemon/engine/orders/order_table.hpp"
#include "daemon/engine/orders/refusals.hpp"
#include "daemon/engine/outbox.hpp"
#include "daemon/engine/portfolio/portfolio.hpp"
#include "daemon/engine/reconciliation/unread_history.hpp"

namespace lockstep::engine {

/// Books a fill in its order, in the portfolio and in the plan. The caller converges afterwards.
class FillBooker {
 public:
  FillBooker(const BrokerCapabilities& broker, Outbox& outbox, Markets& markets,
             Portfolio& portfolio, Plans& plans, OrderTable& orders, Refusals& refusals,
             UnreadHistory& unread)
      : broker_(broker),
        outbox_(outbox),
        markets_(markets),
        portfolio_(portfolio),
        plans_(plans),
        orders_(orders),
        refusals_(refusals),
        unread_(unread) {}

  /// Returns false for a fill that has been booked before. Throws std::logic_error for one that
  /// does not fit its order.
  bool book(const Fill& fill);
  /// Books what the venue closed by itself, under an order that is made up for it.
  void book(const VenueExit& exit);

 private:
  Plan after_entry(const Order& order, bool opened) const;
  Plan after_exit(const Order& order) const;

  const BrokerCapabilities& broker_;
  Outbox& outbox_;
  Markets& markets_;
  Portfolio& portfolio_;
  Plans& plans_;
  OrderTable& orders_;
  Refusals& refusals_;
  UnreadHistory& unread_;
};

}  // namespace lockstep::engine
