#pragma once

#include "daemon/engine/orders/order_planner.hpp"
#include "daemon/engine/portfolio/position_closer.hpp"
#include "daemon/engine/reconciliation/account_sync.hpp"
#include "daemon/engine/reconciliation/hand_sales.hpp"
#include "daemon/engine/reconciliation/reconciler.hpp"

namespace lockstep::engine {

/// Moves a pair one step toward its plan. Whatever changes a pair's plan, position or orders calls
/// it afterwards. It works from the present state alone, so a restart at any point carries on.
class Converger {
 public:
  Converger(const AccountSync& sync, Reconciler& reconciler, PositionCloser& closer,
            HandSales& hand_sales, OrderPlanner& planner)
      : sync_(sync),
        reconciler_(reconciler),
        closer_(closer),
        hand_sales_(hand_sales),
        planner_(planner) {}

  void converge(int pair);

 private:
  const AccountSync& sync_;
  Reconciler& reconciler_;
  PositionCloser& closer_;
  HandSales& hand_sales_;
  OrderPlanner& planner_;
};

}  // namespace lockstep::engine
