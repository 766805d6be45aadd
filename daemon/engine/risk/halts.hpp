#pragma once

#include "daemon/engine/control/control_store.hpp"
#include "daemon/engine/decisions/plans.hpp"
#include "daemon/engine/decisions/strategy_runner.hpp"
#include "daemon/engine/market/markets.hpp"
#include "daemon/engine/orders/converger.hpp"
#include "daemon/engine/orders/order_table.hpp"
#include "daemon/engine/orders/refusals.hpp"
#include "daemon/engine/outbox.hpp"
#include "daemon/engine/portfolio/portfolio.hpp"
#include "daemon/engine/risk/entry_gate.hpp"
#include "daemon/engine/risk/risk.hpp"

namespace lockstep::engine {

/// Stops entries, for a risk limit or any other reason, and withdraws the entry orders that rest.
/// No halt ever holds an exit back.
class Halts {
 public:
  Halts(Outbox& outbox, const Markets& markets, const Portfolio& portfolio, Plans& plans,
        ControlStore& controls, const Risk& risk, const StrategyRunner& strategy,
        const OrderTable& orders, Refusals& refusals, Converger& converger, const EntryGate& gate)
      : outbox_(outbox),
        markets_(markets),
        portfolio_(portfolio),
        plans_(plans),
        controls_(controls),
        risk_(risk),
        strategy_(strategy),
        orders_(orders),
        refusals_(refusals),
        converger_(converger),
        gate_(gate) {}

  /// Stores the controls, and withdraws the entries that they no longer allow.
  void set_controls(const Controls& controls);
  /// Holds the equity against the limits on the day's loss and on drawdown.
  void review_equity(Millis now);
  void on_other_daemon(const OtherDaemon& other);
  void on_journal_room(bool has_room);
  /// Does nothing while the strategy is sound.
  void withdraw_entries_without_strategy();
  /// See Engine::drain().
  void drain(bool comes_back);

 private:
  void withdraw_entry(int pair, const DenialReason& reason);

  Outbox& outbox_;
  const Markets& markets_;
  const Portfolio& portfolio_;
  Plans& plans_;
  ControlStore& controls_;
  const Risk& risk_;
  const StrategyRunner& strategy_;
  const OrderTable& orders_;
  Refusals& refusals_;
  Converger& converger_;
  const EntryGate& gate_;
};

}  // namespace lockstep::engine
