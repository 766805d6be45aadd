#pragma once

#include <string>

#include "daemon/engine/control/control_store.hpp"
#include "daemon/engine/decisions/plans.hpp"
#include "daemon/engine/instruction.hpp"
#include "daemon/engine/market/markets.hpp"
#include "daemon/engine/market/venue_filters.hpp"
#include "daemon/engine/orders/order_table.hpp"
#include "daemon/engine/outbox.hpp"
#include "daemon/engine/portfolio/fill_booker.hpp"
#include "daemon/engine/portfolio/portfolio.hpp"
#include "daemon/engine/reconciliation/reconciler.hpp"

namespace lockstep::engine {

/// Books coins that an operator has sold outside the daemon. A sale is first accepted, and then
/// booked once no order of the daemon's rests on those coins. The caller converges after each step.
class HandSales {
 public:
  HandSales(Outbox& outbox, const Markets& markets, const Portfolio& portfolio, Plans& plans,
            ControlStore& controls, const VenueFilters& filters, OrderTable& orders,
            Reconciler& reconciler, FillBooker& booker)
      : outbox_(outbox),
        markets_(markets),
        portfolio_(portfolio),
        plans_(plans),
        controls_(controls),
        filters_(filters),
        orders_(orders),
        reconciler_(reconciler),
        booker_(booker) {}

  /// Returns the sale in words. Throws an InputError, with nothing changed, for one that cannot be.
  std::string accept(int pair, const Instruction& instruction);
  /// Returns true if it has booked an accepted sale.
  bool book_if_ready(int pair);
  /// Books a sale at once, under an order that is made up for it and journalled with `note`.
  void book(int pair, const Decimal& quantity, const Decimal& proceeds, Millis time,
            const std::string& note);

 private:
  void check(int pair, const Decimal& quantity, const Instruction& instruction) const;

  Outbox& outbox_;
  const Markets& markets_;
  const Portfolio& portfolio_;
  Plans& plans_;
  ControlStore& controls_;
  const VenueFilters& filters_;
  OrderTable& orders_;
  Reconciler& reconciler_;
  FillBooker& booker_;
};

}  // namespace lockstep::engine
