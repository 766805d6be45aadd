#pragma once

#include <string>

#include "daemon/engine/broker_capabilities.hpp"
#include "daemon/engine/control/control_store.hpp"
#include "daemon/engine/decisions/plans.hpp"
#include "daemon/engine/instruction.hpp"
#include "daemon/engine/market/markets.hpp"
#include "daemon/engine/orders/converger.hpp"
#include "daemon/engine/orders/entries.hpp"
#include "daemon/engine/orders/order_table.hpp"
#include "daemon/engine/orders/refusals.hpp"
#include "daemon/engine/portfolio/portfolio.hpp"
#include "daemon/engine/reconciliation/account_sync.hpp"
#include "daemon/engine/reconciliation/hand_sales.hpp"
#include "daemon/engine/reconciliation/reconciler.hpp"
#include "daemon/engine/risk/entry_gate.hpp"
#include "daemon/engine/risk/halts.hpp"
#include "daemon/epochs/settings.hpp"

namespace lockstep::engine {

/// Carries out what an operator tells the daemon: pause, resume, block, close and accept-sale.
class OperatorCommands {
 public:
  OperatorCommands(const Settings& settings, const BrokerCapabilities& broker, Markets& markets,
                   const AccountSync& sync, const Portfolio& portfolio, Plans& plans,
                   const ControlStore& controls, const OrderTable& orders, Refusals& refusals,
                   Reconciler& reconciler, HandSales& hand_sales, Converger& converger,
                   const EntryGate& gate, Halts& halts, Entries& entries)
      : settings_(settings),
        broker_(broker),
        markets_(markets),
        sync_(sync),
        portfolio_(portfolio),
        plans_(plans),
        controls_(controls),
        orders_(orders),
        refusals_(refusals),
        reconciler_(reconciler),
        hand_sales_(hand_sales),
        converger_(converger),
        gate_(gate),
        halts_(halts),
        entries_(entries) {}

  /// Returns what was done, in words. Throws an InputError, with nothing changed, if it cannot be.
  std::string carry_out(const Instruction& instruction);

 private:
  std::string resume();
  std::string pause(const Instruction& instruction);
  std::string set_blocked(const std::string& pair, bool blocked);
  std::string accept_sale(int pair, const Instruction& instruction);
  bool close_position(int pair);
  std::string exit_caveat() const;

  const Settings& settings_;
  const BrokerCapabilities& broker_;
  Markets& markets_;
  const AccountSync& sync_;
  const Portfolio& portfolio_;
  Plans& plans_;
  const ControlStore& controls_;
  const OrderTable& orders_;
  Refusals& refusals_;
  Reconciler& reconciler_;
  HandSales& hand_sales_;
  Converger& converger_;
  const EntryGate& gate_;
  Halts& halts_;
  Entries& entries_;
};

}  // namespace lockstep::engine
