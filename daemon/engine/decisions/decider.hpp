#pragma once

#include <optional>
#include <vector>

#include "daemon/engine/broker_capabilities.hpp"
#include "daemon/engine/decisions/plans.hpp"
#include "daemon/engine/decisions/strategy_runner.hpp"
#include "daemon/engine/market/markets.hpp"
#include "daemon/engine/orders/converger.hpp"
#include "daemon/engine/orders/entries.hpp"
#include "daemon/engine/orders/order_table.hpp"
#include "daemon/engine/orders/refusals.hpp"
#include "daemon/engine/portfolio/portfolio.hpp"
#include "daemon/engine/reconciliation/account_sync.hpp"
#include "daemon/engine/reconciliation/adoption.hpp"
#include "daemon/engine/risk/entry_gate.hpp"
#include "daemon/engine/risk/halts.hpp"
#include "daemon/epochs/settings.hpp"

namespace lockstep::engine {

/// Calls the strategy at each close, and turns its answer into the pair's plan.
class Decider {
 public:
  Decider(const Settings& settings, const BrokerCapabilities& broker, Markets& markets,
          const AccountSync& sync, Portfolio& portfolio, Plans& plans, StrategyRunner& strategy,
          const OrderTable& orders, Refusals& refusals, Converger& converger, const EntryGate& gate,
          Halts& halts, Entries& entries, Adoption& adoption)
      : settings_(settings),
        broker_(broker),
        markets_(markets),
        sync_(sync),
        portfolio_(portfolio),
        plans_(plans),
        strategy_(strategy),
        orders_(orders),
        refusals_(refusals),
        converger_(converger),
        gate_(gate),
        halts_(halts),
        entries_(entries),
        adoption_(adoption),
        shown_(markets.count()) {}

  /// Decides every pair that has a candle. The record that it returns still lacks the account's
  /// value.
  BarDecided decide(const Bar& bar);
  /// A new epoch journals every position that its strategy is shown afresh.
  void on_new_epoch() { shown_.assign(shown_.size(), std::nullopt); }

 private:
  /// The position as the strategy is shown it at a close.
  struct Shown {
    PositionState<double> held;
    bool is_adopted = false;  ///< `held` is from the venue's history, not from the portfolio.
  };

  void decide_pair(int pair, BarDecided& record, bool is_bar_late);
  Shown show_position(int pair, const Entry& entry, BarDecided& record);
  void revise(int pair, Plan& plan, const Decision& decision, const Shown& shown, const Bar& bar);
  std::optional<DenialReason> why_outdated(int pair, const Entry& entry, Millis candle,
                                           bool is_bar_late) const;
  void keep_plan(int pair, Plan plan, BarDecided& record, bool is_bar_late);

  const Settings& settings_;
  const BrokerCapabilities& broker_;
  Markets& markets_;
  const AccountSync& sync_;
  Portfolio& portfolio_;
  Plans& plans_;
  StrategyRunner& strategy_;
  const OrderTable& orders_;
  Refusals& refusals_;
  Converger& converger_;
  const EntryGate& gate_;
  Halts& halts_;
  Entries& entries_;
  Adoption& adoption_;

  /// [pair]: the position that the strategy was shown, as last journalled.
  std::vector<std::optional<PositionState<double>>> shown_;
};

}  // namespace lockstep::engine
