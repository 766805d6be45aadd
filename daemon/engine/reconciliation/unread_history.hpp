#pragma once

#include <set>
#include <vector>

#include "daemon/engine/control/control_store.hpp"
#include "daemon/engine/market/markets.hpp"
#include "daemon/engine/orders/order_table.hpp"
#include "daemon/engine/portfolio/portfolio.hpp"
#include "daemon/engine/reconciliation/reconciler.hpp"

namespace lockstep::engine {

/// Lets a position be managed although the venue's history could not be read at the start. Only the
/// coins under the resting stop are then known to be there, so the others are put in doubt.
class UnreadHistory {
 public:
  UnreadHistory(const Markets& markets, const Portfolio& portfolio, const ControlStore& controls,
                const OrderTable& orders, Reconciler& reconciler)
      : markets_(markets),
        portfolio_(portfolio),
        controls_(controls),
        orders_(orders),
        reconciler_(reconciler),
        pairs_(markets.count()) {}

  /// Whether the order was working when the coins were counted, so that its fills change the count.
  bool follows(const Order& order) const {
    return pairs_[order.ticket.pair].orders.contains(order.ticket.id);
  }

  /// Counts the coins now, since those that the stop covers stay the daemon's even if it ends.
  void begin(int pair);
  /// `change` is what the order's fill did to the position's quantity.
  void on_fill(const Order& order, const Decimal& change);
  /// Call it before an order is placed on the position.
  void doubt_uncovered_coins(int pair);
  /// The history has been read after all, and holds no sale that the books lack.
  void end(int pair);

 private:
  struct PairCount {
    std::set<OrderId> orders;
    Decimal
        uncovered;    ///< Coins that no stop covers, and that are not yet marked as possibly sold.
    Decimal doubted;  ///< Coins marked as possibly sold only because the history is unread.
  };

  const Markets& markets_;
  const Portfolio& portfolio_;
  const ControlStore& controls_;
  const OrderTable& orders_;
  Reconciler& reconciler_;

  std::vector<PairCount> pairs_;
};

}  // namespace lockstep::engine
