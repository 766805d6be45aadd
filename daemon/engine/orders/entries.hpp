#pragma once

#include "daemon/engine/control/control_store.hpp"
#include "daemon/engine/decisions/plans.hpp"
#include "daemon/engine/market/markets.hpp"
#include "daemon/engine/orders/entry_queue.hpp"
#include "daemon/engine/orders/order_table.hpp"
#include "daemon/engine/outbox.hpp"
#include "daemon/engine/portfolio/portfolio.hpp"
#include "daemon/engine/protection/stops.hpp"
#include "daemon/engine/risk/entry_gate.hpp"
#include "daemon/engine/risk/halts.hpp"
#include "daemon/engine/sizing/sizer.hpp"

namespace lockstep::engine {

/// Places a pair's planned entry when a quote comes, or skips it. Entries are sized at a quote and
/// not at the close, because exits at the same open free cash and slots.
class Entries {
 public:
  Entries(Outbox& outbox, const Markets& markets, const Portfolio& portfolio, Plans& plans,
          const ControlStore& controls, OrderTable& orders, const Stops& stops,
          const EntryGate& gate, Halts& halts, const Sizer& sizer, EntryQueue& queue)
      : outbox_(outbox),
        markets_(markets),
        portfolio_(portfolio),
        plans_(plans),
        controls_(controls),
        orders_(orders),
        stops_(stops),
        gate_(gate),
        halts_(halts),
        sizer_(sizer),
        queue_(queue) {}

  void on_quote(const ExecutableQuote& quote);
  /// Tries the entries that wait for their turn again.
  void release_held_back();
  /// Drops the unplaced entry from `plan`, and journals why. The caller stores the plan.
  void skip(int pair, Plan& plan, const DenialReason& reason);

 private:
  bool is_in_the_way(int pair, const Entry& entry) const;
  void size_and_place(int pair, Plan& plan, double price);

  Outbox& outbox_;
  const Markets& markets_;
  const Portfolio& portfolio_;
  Plans& plans_;
  const ControlStore& controls_;
  OrderTable& orders_;
  const Stops& stops_;
  const EntryGate& gate_;
  Halts& halts_;
  const Sizer& sizer_;
  EntryQueue& queue_;
};

}  // namespace lockstep::engine
