#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "daemon/engine/broker_capabilities.hpp"
#include "daemon/engine/control/control_store.hpp"
#include "daemon/engine/decisions/plans.hpp"
#include "daemon/engine/market/markets.hpp"
#include "daemon/engine/market/venue_filters.hpp"
#include "daemon/engine/orders/order_table.hpp"
#include "daemon/engine/orders/refusals.hpp"
#include "daemon/engine/portfolio/portfolio.hpp"
#include "daemon/engine/reconciliation/account_sync.hpp"

namespace lockstep::engine {

/// Keeps each position's stop and target resting at the broker. Where the venue will not have a
/// level, it falls back on the last stop that was accepted, and watches the price itself.
class Stops {
 public:
  Stops(const BrokerCapabilities& broker, const Markets& markets, const AccountSync& sync,
        const Portfolio& portfolio, Plans& plans, const ControlStore& controls,
        const VenueFilters& filters, OrderTable& orders, Refusals& refusals)
      : broker_(broker),
        markets_(markets),
        sync_(sync),
        portfolio_(portfolio),
        plans_(plans),
        controls_(controls),
        filters_(filters),
        orders_(orders),
        refusals_(refusals),
        pairs_(markets.count()) {}

  /// The level that the price has passed with no order to act on it, if any. The position then
  /// leaves at market.
  std::optional<OrderRole> passed(int pair) const { return pairs_[pair].passed; }
  /// Whether both sides of the latest quote have reached the stop, so that any trade fires it.
  bool is_due(int pair) const;
  /// Whether the venue has refused a stop at `level` lately, or its filters would.
  bool is_stop_barred(int pair, double level, const Decimal& quantity) const;
  /// Whether a partial exit would leave too little for the stop that rests now.
  bool would_strand_rest(int pair) const;

  /// Moves the resting orders one step toward the plan's levels on `quantity`. Returns false while
  /// wrong ones remain.
  bool keep_resting(int pair, const Decimal& quantity);
  /// Compares the latest quote with the levels. Returns true if it has just passed one.
  bool watch(int pair);
  void pass_level(int pair, OrderRole level);

  /// Learns from the journal's orders which stops the venue had accepted before a restart.
  void recover();
  void on_accepted(const Order& order);
  /// The venue will not have this stop or target, for a reason other than the market's price.
  void on_refused(const OrderTicket& refused);
  /// The venue has refused a stop or a target because the price is past it or its linked order.
  void on_refused_as_passed(const OrderTicket& refused);
  /// Counts down the wait of refused levels. Returns whether one may now be tried again.
  bool on_snapshot(int pair);
  void forget_refused_levels(int pair);
  void on_position_closed(int pair) { pairs_[pair] = {.sent = pairs_[pair].sent}; }

 private:
  /// A level that the venue has refused. Another try takes the stop away for a moment, so each
  /// waits for twice as many account snapshots as the last.
  struct RefusedLevel {
    double level = 0;
    int times = 0;
    std::int64_t snapshots_left = 0;

    void note(double refused, int most_doublings = 20);
    bool bars(double wanted) const { return snapshots_left > 0 && wanted == level; }
  };

  struct PairStops {
    Levels sent;               ///< The levels of the latest stop and target that were placed.
    double accepted_stop = 0;  ///< The latest stop that the venue took for the position.
    RefusedLevel refused_stop;
    RefusedLevel refused_target;
    std::optional<OrderRole> passed;
  };

  Levels levels_to_rest(int pair, const Decimal& quantity) const;
  double stop_to_rest(int pair, const Decimal& quantity) const;
  void withdraw(int pair, const Levels& wanted, const Decimal& quantity);

  const BrokerCapabilities& broker_;
  const Markets& markets_;
  const AccountSync& sync_;
  const Portfolio& portfolio_;
  Plans& plans_;
  const ControlStore& controls_;
  const VenueFilters& filters_;
  OrderTable& orders_;
  Refusals& refusals_;

  std::vector<PairStops> pairs_;
};

}  // namespace lockstep::engine
